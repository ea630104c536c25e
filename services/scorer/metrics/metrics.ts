import { type Kysely, sql } from "kysely";
import { Gauge, type Registry } from "prom-client";
import { at, groupBy } from "../../../core/base/collections.ts";
import type { GaugeDefinition } from "../../../core/protocols/common/gauges.ts";
import { recently, within } from "../../../platform/base/waiting.ts";
import type { Log } from "../../../platform/observability/log.ts";
import type { ScorerTables } from "../tables.ts";
import { SCORE_GAUGES, type Scored } from "./score-gauges.ts";
import { type Judged, VERDICT_GAUGES } from "./verdict-gauges.ts";

/** Pairs of a model and a suite entry. Those reported longest ago are left out first. */
const MOST_EXPORTED = 500;
const READ_DEADLINE_MS = 3000;

type Series = Record<"team" | "model" | "suiteEntry", string>;

/** A report comes before its verdict, and some reports get no verdict, so the latest of each is found separately. */
interface Latest {
  reports: (Series & Scored & { total: number })[];
  verdicts: (Series & Judged)[];
}

/** Scores are facts in the database, read at each scrape, so a restart loses none and every replica gives the same. */
export function exportScores(db: Kysely<ScorerTables>, registry: Registry, log: Log): void {
  // The gauges of one scrape are collected together, and share one reading.
  const snapshot = recently(0, () =>
    within(READ_DEADLINE_MS, readLatest(db)).catch((error) => void log.warn({ err: error }, "cannot read the scores")),
  );

  function gauge(
    name: string,
    help: string,
    labelNames: string[],
    fill: (gauge: Gauge, latest?: Latest) => void,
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

  function gauges<Source>(all: GaugeDefinition<Source>[], rowsOf: (latest: Latest) => (Series & Source)[]): void {
    // Metrics of several protocols may share a gauge.
    for (const [name, alike] of groupBy(all, (one) => one.name)) {
      const { help, labels = [] } = at(alike, 0);
      gauge(name, help, ["team", "model", "suite_entry", ...labels], (own, latest) => {
        for (const row of latest ? rowsOf(latest) : []) {
          const series = { team: row.team, model: row.model, suite_entry: row.suiteEntry };
          const samples = alike.flatMap((one) => one.samples(row) ?? []);
          for (const [more, value] of samples) if (value !== undefined) own.set({ ...series, ...more }, value);
        }
      });
    }
  }

  gauges(SCORE_GAUGES, ({ reports }) => reports);
  gauges(VERDICT_GAUGES, ({ verdicts }) => verdicts);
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
    (own, latest) => own.set(Math.max(0, (latest?.reports[0]?.total ?? 0) - MOST_EXPORTED)),
  );
}

async function readLatest(db: Kysely<ScorerTables>): Promise<Latest> {
  // In this order, so that a verdict is never ahead of the reports.
  const verdicts = await latestVerdicts(db);
  return { verdicts, reports: await latestReports(db) };
}

/** For each model and suite entry, the report of its latest checkpoint: by step, and then by when it was posted. */
function latestReports(db: Kysely<ScorerTables>): Promise<Latest["reports"]> {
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

/** In the order of the reports, whichever verdict was decided or delivered last. */
function latestVerdicts(db: Kysely<ScorerTables>): Promise<Latest["verdicts"]> {
  const latest = db
    .selectFrom("verdicts")
    .innerJoin("reports", (join) =>
      join.onRef("reports.evaluation", "=", "verdicts.evaluation").onRef("reports.revision", "=", "reportRevision"),
    )
    .distinctOn(["team", "model", "suiteEntry"])
    .select(["team", "model", "suiteEntry", "step", "checkpoint", "judgements", "baselineComparison", "decideTime"])
    .orderBy("team")
    .orderBy("model")
    .orderBy("suiteEntry")
    .orderBy("step", (order) => order.desc().nullsLast())
    .orderBy("checkpointTime", "desc")
    .orderBy("verdicts.revision", "desc");
  return db
    .selectFrom(latest.as("latest"))
    .leftJoin("comparisons", (join) =>
      join.onRef("comparisons.team", "=", "latest.team").onRef("comparisons.id", "=", "baselineComparison"),
    )
    .select(["latest.team", "model", "suiteEntry", "step", "checkpoint", "judgements", "comparison", "decideTime"])
    .orderBy("decideTime", "desc")
    .limit(MOST_EXPORTED)
    .execute();
}
