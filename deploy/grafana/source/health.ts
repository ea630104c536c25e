import type { Dashboard } from "@grafana/grafana-foundation-sdk/dashboard";
import { board, chart } from "./panels.ts";

const NO_PROBES = '{method!~"GET /(healthz|readyz|metrics)"}';
/** These last as long as their subject, or their file, does. */
const NO_STREAMS = '{method!~"(?i)GET /(healthz|readyz|metrics)|.*(watch|events|upload).*"}';

function rate(series: string, by: string): string {
  return `sum by (${by}) (rate(framegauge_${series}[$__rate_interval]))`;
}

function p95(histogram: string, by: string, matchers = ""): string {
  return `histogram_quantile(0.95, ${rate(`${histogram}_duration_seconds_bucket${matchers}`, `le, ${by}`)})`;
}

export function healthDashboard(): Dashboard {
  const process = "{{component}} {{instance}}";
  return board("framegauge-health", "framegauge: platform health", "6h", {
    Services: [
      chart("Replicas that answer", "none", { "{{component}}": "component:up:sum" }).min(0),
      chart("Requests", "reqps", { "{{code}}": rate(`request_duration_seconds_count${NO_PROBES}`, "code") }),
      chart("Request time, p95", "s", { "{{component}}": p95("request", "component", NO_STREAMS) }),
      chart("CPU cores", "none", { [process]: rate("process_cpu_seconds_total", "component, instance") }),
      chart("Memory", "bytes", { [process]: "framegauge_process_resident_memory_bytes" }),
      chart("Export of scores", "none", {
        readable: "job:framegauge_scores_readable:max",
        omitted: "job:framegauge_scores_omitted:max",
      }),
    ],
    Events: [
      chart("Handled", "ops", { "{{service}} {{result}}": rate("event_duration_seconds_count", "service, result") }),
      chart("Waiting in the database", "none", {
        unsent: "job:framegauge_outbox_events:max",
        parked: "job:framegauge_parked_events:max",
      }),
      chart("Waiting in Kafka", "none", { "{{service}}": "sum by (service) (job:framegauge_kafka_lag_events:max)" }),
    ],
    Jobs: [
      chart("Pending", "none", { "{{worker}}": "job:framegauge_jobs_pending:max" }),
      chart("Running", "none", { "{{worker}}": "sum by (worker) (framegauge_jobs_running)" }),
      chart("Faults", "ops", { "{{worker}}": rate("job_faults_total", "worker") }),
    ],
    "Model servers": [
      chart("Requests", "reqps", { "{{result}}": rate("model_attempt_duration_seconds_count", "result") }),
      chart("Request time, p95", "s", { "{{result}}": p95("model_attempt", "result") }),
      chart("Tokens a second", "short", { "{{kind}}": rate("model_tokens_total", "kind") }),
      chart("Queue", "none", {
        "calls in flight": "sum(framegauge_model_calls_in_flight)",
        "batches pending": "job:framegauge_batches_pending:max",
      }),
    ],
  }).build();
}
