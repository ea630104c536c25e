import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import { readGauge } from "../../../platform/observability/metrics.ts";
import type { Attempt } from "../servers/model-server.ts";
import type { GatewayStore } from "../tables.ts";

const SECONDS = [0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600];

export class GatewayMetrics {
  readonly callsInFlight: Gauge;
  readonly #attempts: Histogram;
  readonly #tokens: Counter;

  constructor(registry: Registry, { db }: GatewayStore) {
    const registers = [registry];
    this.callsInFlight = new Gauge({
      name: "framegauge_model_calls_in_flight",
      help: "Model calls that wait for their reply.",
      registers,
    });
    this.#attempts = new Histogram({
      name: "framegauge_model_attempt_duration_seconds",
      help: "Requests to model servers, by `reply` or the kind of fault.",
      labelNames: ["result"],
      buckets: SECONDS,
      registers,
    });
    this.#tokens = new Counter({
      name: "framegauge_model_tokens_total",
      help: "Tokens that the model servers counted.",
      labelNames: ["kind"],
      registers,
    });
    for (const kind of ["prompt", "cached", "completion"]) this.#tokens.inc({ kind }, 0);
    readGauge(registry, "framegauge_batches_pending", "Batches of calls that wait for replies.", [], async () => {
      const open = db.selectFrom("batches").where("payload", "is not", null);
      const { batches } = await open.select(({ fn }) => fn.countAll<number>().as("batches")).executeTakeFirstOrThrow();
      return [[{}, batches]];
    });
  }

  observe = (attempt: Attempt, seconds: number): void => {
    this.#attempts.observe({ result: "reply" in attempt ? "reply" : attempt.fault.kind }, seconds);
    if (!("reply" in attempt)) return;
    const { promptTokens: prompt = 0, cachedTokens: cached = 0, completionTokens: completion = 0 } = attempt.reply;
    for (const [kind, tokens] of Object.entries({ prompt, cached, completion })) this.#tokens.inc({ kind }, tokens);
  };
}
