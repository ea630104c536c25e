import { join } from "node:path";
import { Registry } from "prom-client";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openStore } from "../../../../platform/bus/store.ts";
import { connectDatabase, json } from "../../../../platform/database/database.ts";
import { migrate } from "../../../../platform/database/migrate.ts";
import { openPglite } from "../../../../platform/database/pglite.ts";
import { createLog } from "../../../../platform/observability/log.ts";
import { recordVerdict } from "../../../../services/scorer/comparisons/verdicts.ts";
import { exportScores } from "../../../../services/scorer/metrics/metrics.ts";
import { MIGRATIONS } from "../../../../services/scorer/migrations/index.ts";
import { scratch } from "../../../support/scratch.ts";

let database;
let store;

beforeAll(async () => {
  database = connectDatabase(await openPglite(join(scratch(), "database"), createLog("silent")));
  await migrate(database, "scorer", MIGRATIONS);
  store = openStore(database, "scorer", () => undefined);
});
afterAll(() => database.destroy());

function lineageOf(model) {
  const series = { team: "t", model, suiteEntry: "quick" };
  const report = (step, revision = 1) =>
    store.db
      .insertInto("reports")
      .values({
        ...series,
        step,
        revision,
        evaluation: `${model}-${step}`,
        report: json({ protocol: "position", provenance: {}, outcomes: {} }),
        checkpointTime: new Date().toISOString(),
        partial: false,
      })
      .execute();

  function decide(step, judgements, revision = 1) {
    const entries = [{ entry: "quick", evaluation: `${model}-${step}`, reportRevision: revision, judgements }];
    const verdict = { model, checkpoint: `step-${step}`, revision, entries, decideTime: new Date().toISOString() };
    return recordVerdict(store, { team: "t", verdict });
  }

  /** From a new registry each time, as after a restart or on another replica. */
  async function scrape() {
    const registry = new Registry();
    exportScores(store.db, registry, createLog("warn"));
    const metrics = await registry.getMetricsAsJSON();
    const own = (name) =>
      metrics.find((one) => one.name === `framegauge_${name}`).values.filter(({ labels }) => labels.model === model);
    return {
      scored: own("checkpoint_step")[0]?.value,
      judged: own("verdict_step")[0]?.value,
      grown: own("bias_grew").flatMap(({ labels, value }) => (value ? labels.reference : [])),
      series: own("gate_result").length,
      results: own("gate_result").flatMap(({ labels, value }) => (value ? `${labels.reference} ${labels.result}` : [])),
    };
  }
  return { report, decide, scrape };
}

const against = (results) => Object.entries(results).map(([reference, result]) => ({ reference, result }));

test("a failure stands until a later checkpoint is judged", async () => {
  const { report, decide, scrape } = lineageOf("waiting");
  await report(1);
  await decide(1, against({ baseline: "fail", parent: undefined }));
  await report(2);
  const failing = { scored: 2, judged: 1, series: 12, grown: [], results: ["baseline fail"] };
  expect(await scrape()).toEqual(failing);
  // So ends one that was superseded, cancelled or broken.
  await decide(2, []);
  expect(await scrape()).toEqual(failing);

  await report(3);
  await decide(3, [{ reference: "baseline", result: "pass", biasGrew: true }, ...against({ parent: "inconclusive" })]);
  expect(await scrape()).toEqual({
    scored: 3,
    judged: 3,
    series: 12,
    grown: ["baseline"],
    results: ["baseline pass", "parent inconclusive"],
  });
});

test("the highest step counts, and its latest revision, in whatever order and however often verdicts come", async () => {
  const { report, decide, scrape } = lineageOf("racing");
  await Promise.all([report(20), report(20, 2), report(3), report(3, 5)]);
  await decide(20, against({ parent: "fail" }), 2);
  await decide(20, against({ parent: "inconclusive" }));
  await decide(20, against({ parent: "fail" }), 2);
  await decide(3, against({ parent: "pass" }), 5);
  expect(await scrape()).toEqual({ scored: 20, judged: 20, series: 12, grown: [], results: ["parent fail"] });
});
