import { type Kysely, sql } from "kysely";
import { Gauge, type Registry } from "prom-client";
import type { Log } from "../../platform/log.ts";
import { recently, within } from "../../platform/waiting.ts";
import { SCORE_GAUGES, type Scored } from "./score-gauges.ts";
import type { ScorerTables } from "./tables.ts";

/** Pairs of a model and a suite entry. Those reported longest ago are left out first. */
const MOST_EXPORTED = 500;
const READ_DEADLINE_MS = 3000;

type Latest = Scored & { team: string; model: string; suiteEntry: string; total: number };

/** Scores are facts in the database, read at each scrape, so a restart loses none and every replica gives the same. */
export function exportScores(db: Kysely<ScorerTables>, registry: Registry, log: Log): void {
  // The gauges of one scrape are collected together, and share one query.
  const snapshot = recently(0, () =>
    within(READ_DEADLINE_MS, latestReports(db)).catch(
      (error) => void log.warn({ err: error }, "cannot read the scores"),
    ),
  );

  function gauge(
    name: string,
    help: string,
    labelNames: string[],
    fill: (gauge: Gauge, latest?: Latest[]) => void,
  ): void {
    new Gauge({
      name,
      help,
      labelNames,
      registers: [registry],
      async collect() {
        const latest = await snapshot();
        this.reset();
        fill(this, latest);
      },
    });
  }

  for (const { name, help, labels = [], samples } of SCORE_GAUGES) {
    gauge(name, help, ["team", "model", "suite_entry", ...labels], (own, latest = []) => {
      for (const scored of latest) {
        const series = { team: scored.team, model: scored.model, suite_entry: scored.suiteEntry };
        for (const [more, value] of samples(scored)) if (value !== undefined) own.set({ ...series, ...more }, value);
      }
    });
  }
  gauge(
    "framegauge_scores_readable",
    "1 when this scrape could read the scores from the database.",
    [],
    (own, latest) => own.set(latest ? 1 : 0),
  );
  gauge(
    "framegauge_scores_omitted",
    "Pairs of a model and a suite entry that are over the export limit.",
    [],
    (own, latest) => own.set(Math.max(0, (latest?.[0]?.total ?? 0) - MOST_EXPORTED)),
  );
}

/** For each model and suite entry, the report of its latest checkpoint: by step, and then by when it was posted. */
function latestReports(db: Kysely<ScorerTables>): Promise<Latest[]> {
  const latest = db
    .selectFrom("reports")
    .distinctOn(["team", "model", "suiteEntry"])
    .select(["team", "model", "suiteEntry", "step", "report", "createTime"])
    .where("partial", "=", false)
    .orderBy("team")
    .orderBy("model")
    .orderBy("suiteEntry")
    .orderBy("step", (order) => order.desc().nullsLast())
    .orderBy("checkpointTime", "desc")
    .orderBy("createTime", "desc");
  return db
    .selectFrom(latest.as("latest"))
    .selectAll()
    .select(sql<number>`count(*) over ()`.as("total"))
    .orderBy("createTime", "desc")
    .limit(MOST_EXPORTED)
    .execute();
}
