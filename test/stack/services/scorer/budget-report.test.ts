import { expect, onTestFinished, test } from "vitest";
import { readResults } from "../../../../core/formats/results.ts";
import { buildReport } from "../../../../core/protocols/report.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { evaluate, startEmbedded } from "../../../support/platform.ts";
import { completion, passCheck, startModelServer } from "../../../support/stand-ins/model-server.ts";

/** "I" is no option, so it is in no margin. */
function sureOf(token) {
  const top_logprobs = Object.entries({ [token]: 0.6, I: 0.35 }).map(([token, chance]) => ({
    token,
    logprob: Math.log(chance),
  }));
  return completion(token, { logprobs: { content: [{ ...top_logprobs[0], top_logprobs }] } });
}

/** Right with two frames; with four, wrong about video 0. */
function answer({ prompt, images }) {
  const { truth, video } = askedIn(prompt);
  return { body: sureOf(images.length === 2 || (images.length === 4 && video > 0) ? truth : "D") };
}

async function answerCheck(call) {
  const { body } = await passCheck(call);
  return { body: { ...body, ...sureOf(body.choices[0].message.content) } };
}

async function bytesOf(chunks) {
  const pieces = [];
  for await (const { data } of chunks) pieces.push(data);
  return Buffer.concat(pieces);
}

test("an evaluation has margin cascades, exports its labels, and is matched with another", async () => {
  const [{ path, videos }, server, { api, stop }] = await Promise.all([
    makeNumberedDataset({ clips: 2, questions: 1 }),
    startModelServer({ answer }),
    startEmbedded(),
  ]);
  server.answerCheck = answerCheck;
  onTestFinished(() => Promise.all([stop(), server.close()]));
  const { id: dataset } = await api.createDataset({ path, videos });
  const run = (settings) => evaluate(api, { dataset, server, settings: { protocol: "budget", ...settings } });
  const {
    evaluation: { id, failure },
    report,
  } = await run({
    budgets: ["text", "2f", "4f", "8f"],
    frameCeiling: 4,
    optionProbabilities: true,
    repeatControl: "2f",
  });
  expect(failure).toBeUndefined();
  expect(report.budget).toMatchObject({ confusion: 50, repeatControl: { withoutText: { noise: 0 } } });
  expect(report.budget.cascades.policies).toContainEqual(expect.objectContaining({ threshold: 0.5, stopped: 2 }));

  const files = [{ name: "trials.csv", bytes: await bytesOf(api.exportResults({ id })) }];
  const [set] = await readResults([{ path: "trials.csv", files }], {});
  expect(buildReport(set)).toMatchObject({ budget: report.budget, warnings: report.warnings });
  expect(report.warnings.map(({ reason }) => reason)).toContain("OVER_FRAME_CEILING");

  const lenient = await api.getReport({ id, maxLoss: 2.5 });
  expect(lenient).toEqual({ ...report, budget: buildReport({ ...set, maxLoss: 2.5 }).budget });
  expect(lenient.budget.cascades.maxLoss).toBe(2.5);
  await expect(api.getReport({ id, maxLoss: -1 })).rejects.toMatchObject({ code: "invalid" });

  const labels = String(await bytesOf(api.exportLabels({ id, format: "jsonl" })))
    .trim()
    .split("\n");
  expect(labels.map((line) => JSON.parse(line).class)).toEqual(["inverted-u", "increasing"]);

  const matchWith = async (settings) =>
    api.matchEvaluations({ evaluations: [id, (await run(settings)).evaluation.id], budgets: [] });
  expect(await matchWith({ budgets: ["2f", "4f"] })).toMatchObject({
    conditions: ["2f", "4f"],
    overlaps: [{ shared: 1 }],
  });
  await expect(matchWith({ budgets: ["2f", "4f"], source: "cache" })).rejects.toMatchObject({ reason: "NOT_MATCHED" });
});
