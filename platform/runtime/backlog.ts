import type { Registry } from "prom-client";
import type { Transport } from "../bus/transport.ts";
import type { Database } from "../database/database.ts";
import { readGauge, type Sample } from "../observability/metrics.ts";

/** Every replica reports the same shared values, so aggregate them with max, never with sum. */
export function exportBacklog(
  registry: Registry,
  database: Database,
  transport: Transport,
  workers: { name: string; pending(): Promise<string[]> }[],
): void {
  const count = (table: "outbox" | "parked") => async (): Promise<Sample[]> => {
    const query = database.withSchema("platform").selectFrom(table);
    const { rows } = await query.select(({ fn }) => fn.countAll<number>().as("rows")).executeTakeFirstOrThrow();
    return [[{}, rows]];
  };
  readGauge(registry, "framegauge_outbox_events", "Events that are committed but not yet sent.", [], count("outbox"));
  readGauge(registry, "framegauge_parked_events", "Events that wait for an operator.", [], count("parked"));
  readGauge(
    registry,
    "framegauge_kafka_lag_events",
    "Events that a service has yet to take.",
    ["service", "topic"],
    async () => (await transport.lag()).map(({ events, ...labels }) => [labels, events]),
  );
  readGauge(registry, "framegauge_jobs_pending", "Jobs that have work left, running or not.", ["worker"], () =>
    Promise.all(
      workers.map(async (worker): Promise<Sample> => [{ worker: worker.name }, (await worker.pending()).length]),
    ),
  );
}
