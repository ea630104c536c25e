import supertest from "supertest";
import { expect, onTestFinished, test } from "vitest";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation } from "../../../support/platform.ts";
import { holdAfter, serverForTest } from "../../../support/stand-ins/model-server.ts";

async function scrape({ url }, model) {
  const { text } = await supertest(url).get("/metrics").expect(200);
  const samples = [
    ...text.matchAll(/^framegauge_(\w+)\{team="default",model="(.+?)",suite_entry="[^"]+",?(.*)\} (.+)$/gm),
  ];
  const own = samples.filter((sample) => sample[2] === model);
  return Object.fromEntries(own.map(([, name, , labels, value]) => [`${name} ${labels}`.trim(), Number(value)]));
}

test("/metrics has the scores of each model's latest checkpoint by step, also right after a restart", async () => {
  let platform = await startEmbedded();
  onTestFinished(() => platform.stop());
  const { api, dataDir } = platform;
  const { path, videos } = await makeNumberedDataset();
  const shared = { dataset: (await api.createDataset({ path, videos })).id, settings: { ...SMALL, positions: 4 } };
  const [varied, mute, stuck] = await Promise.all([
    serverForTest(),
    serverForTest({ answer: ({ prompt }) => (askedIn(prompt).truth === "A" ? "B" : "A") }),
    serverForTest(),
  ]);

  const latest = await evaluate(api, { ...shared, model: "a", checkpoint: "late", step: 200, server: varied });
  await evaluate(api, { ...shared, model: "a", checkpoint: "early", step: 30, server: mute });
  await evaluate(api, { ...shared, model: "b", checkpoint: "only", server: mute });
  holdAfter(stuck, 0);
  const cancelled = await startEvaluation(api, { ...shared, model: "a", step: 300, server: stuck });
  await ended(api, await api.cancelEvaluation({ id: cancelled.id }));

  const scores = await scrape(platform, "a");
  const { relativeScores, sMeta, pMean, pRan, pVar, composite, pattern } = latest.report.position;
  expect(pRan).toBeGreaterThan(0);
  expect(scores).toMatchObject({
    [`checkpoint_info checkpoint="late",evaluation="${latest.evaluation.id}",calibration="false"`]: 1,
    [`pattern_info pattern="${pattern}"`]: 1,
    'relative_score_ratio position="1"': relativeScores[0] / 100,
    'relative_score_ratio position="4"': relativeScores[3] / 100,
    checkpoint_step: 200,
    alone_accuracy_ratio: sMeta / 100,
    position_mean_ratio: pMean / 100,
    position_range_ratio: pRan / 100,
    position_variance_ratio: expect.closeTo(pVar / 10_000, 12),
    composite_ratio: composite / 100,
  });
  expect(Object.keys(scores).filter((name) => name.includes("checkpoint="))).toHaveLength(1);

  // With nothing right alone, RS is undefined: it is left out, and not exported as 0.
  const other = await scrape(platform, "b");
  expect(other).toMatchObject({ alone_accuracy_ratio: 0, 'outcome_ratio outcome="wrong"': 1 });
  expect(Object.keys(other).join()).not.toMatch(/relative_score|position_mean|checkpoint_step/);

  await platform.stop();
  platform = await startEmbedded({ dataDir });
  expect([await scrape(platform, "a"), await scrape(platform, "b")]).toEqual([scores, other]);
});
