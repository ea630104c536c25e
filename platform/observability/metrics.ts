import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { within } from "../base/waiting.ts";

/** Default gauges whose names end in `_total`, like a counter's, which promtool rejects. */
const MISNAMED_DEFAULTS = ["handles", "requests", "resources"].map((kind) => `framegauge_nodejs_active_${kind}_total`);
const SECONDS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60];
const READ_DEADLINE_MS = 3000;

export type Sample = [labels: Record<string, string>, value: number];

/** A gauge of facts that are read at each scrape. When they cannot be read it is absent, never stale or zero. */
export function readGauge(
  registry: Registry,
  name: string,
  help: string,
  labelNames: string[],
  read: () => Promise<Sample[]>,
): void {
  new Gauge({
    name,
    help,
    labelNames,
    registers: [registry],
    async collect() {
      const samples = await within(READ_DEADLINE_MS, read()).catch(() => []);
      this.reset();
      // A gauge without labels resets to 0.
      this.remove({});
      for (const [labels, value] of samples) this.set(labels, value);
    },
  });
}

/** What every process counts of its own activity. */
export class Instruments {
  readonly registry = new Registry();
  readonly #requests = this.#histogram("request", "Requests answered.", ["transport", "method", "code"]);
  readonly #events = this.#histogram("event", "Events taken from the bus.", ["service", "topic", "result"]);
  readonly jobFaults = new Counter({
    name: "framegauge_job_faults_total",
    help: "Jobs that ended with a fault, and will run again.",
    labelNames: ["worker"],
    registers: [this.registry],
  });
  readonly jobsRunning = new Gauge({
    name: "framegauge_jobs_running",
    help: "Jobs that this process holds.",
    labelNames: ["worker"],
    registers: [this.registry],
  });

  constructor() {
    // The default precision wakes an idle process a hundred times a second.
    collectDefaultMetrics({ register: this.registry, prefix: "framegauge_", eventLoopMonitoringPrecision: 500 });
    for (const name of MISNAMED_DEFAULTS) this.registry.removeSingleMetric(name);
  }

  observeRequest(transport: "http" | "grpc", method: string, code: string, seconds: number): void {
    this.#requests.observe({ transport, method, code }, seconds);
  }

  observeEvent(service: string, topic: string, result: "handled" | "parked", seconds: number): void {
    this.#events.observe({ service, topic, result }, seconds);
  }

  #histogram(noun: string, help: string, labelNames: string[]): Histogram {
    const name = `framegauge_${noun}_duration_seconds`;
    return new Histogram({ name, help, labelNames, buckets: SECONDS, registers: [this.registry] });
  }
}
