// Metrics, judges, rescoring and two-stage models, on one platform.
import { afterAll, beforeAll, expect, test } from "vitest";
import { sha256 } from "../../../../core/base/digest.ts";
import { askedIn, makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { makeOpenEnded, referenceOf, soundJudge } from "../../../support/data/open-ended.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation } from "../../../support/platform.ts";
import { completion, holdAfter, passCheck, serverForTest } from "../../../support/stand-ins/model-server.ts";
import { until } from "../../../support/until.ts";

const TRIALS = 3 * 4;
const CONTROLS = 3;
const REJECTED = { status: 400, body: { error: { message: "not this one" } } };

let platform;
let api;
let choices;
let dataset;

beforeAll(async () => {
  const files = await makeNumberedDataset({ clips: 3, questions: 1 });
  platform = await startEmbedded({ environment: { FRAMEGAUGE_MODEL_API_KEY: "key-of-the-model" } });
  ({ api } = platform);
  choices = (await api.createDataset({ path: files.path, videos: files.videos })).id;
  dataset = (await api.createDataset(await makeOpenEnded(files))).id;
});
afterAll(() => platform.stop());

const videoOf = ({ prompt }) => askedIn(prompt).video;
/** The reference with the probe alone, and two of its five words among other clips. */
const describing = (call) => (call.images.length === 2 ? referenceOf(`${videoOf(call)}`) : "Numbers rise");
const captioning = ({ images }) => `Picture\n${sha256(images[0]).slice(0, 8)}`;

let others = 0;
async function another(answer, serving) {
  const server = await serverForTest({ answer, model: `other-${++others}` });
  await api.createCheckpoint({ model: server.model, name: "v1", serving: { endpoints: [server.url], ...serving } });
  return Object.assign(server, { name: { model: server.model, checkpoint: "v1" } });
}

async function exported(id) {
  let text = "";
  for await (const { data } of api.exportResults({ id })) text += Buffer.from(data);
  return text;
}

async function finish(started) {
  const evaluation = await ended(api, await started);
  return { evaluation, report: await api.getReport({ id: evaluation.id }) };
}

test("replies are scored by Token-F1, and rescored when the model's server is gone", async () => {
  const server = await serverForTest({ answer: describing });
  const { evaluation, report } = await evaluate(api, { dataset, server });
  const { id } = evaluation;
  expect(report).toMatchObject({ complete: true, outcomes: { scored: TRIALS, wrong: 0 }, position: { sMeta: 100 } });
  expect(report.position.pMean).toBeCloseTo(400 / 7, 9);
  const { evaluation: other } = await evaluate(api, { dataset, server, checkpoint: evaluation.checkpoint });
  await server.close();

  const judge = await another(soundJudge);
  const request = { id, judge: judge.name, rubric: "Be strict." };
  const release = holdAfter(judge, 0);
  const rescoring = await api.rescoreEvaluation(request);
  await expect(exported(id)).rejects.toMatchObject({ reason: "REPORT_NOT_READY" });
  const charted = async () =>
    (await api.getHistory({ model: evaluation.model })).points.flatMap(({ reports }) => reports);
  expect(await charted()).toMatchObject([{ evaluation: other.id }]);
  release();
  const judged = await finish(rescoring);
  expect(await exported(id)).toContain(",judge,");
  expect(await charted()).toContainEqual(
    expect.objectContaining({ evaluation: id, scoring: expect.stringMatching(/^judge .*, rubric custom-/) }),
  );
  expect(judged.evaluation).toMatchObject({ state: "completed", revision: 2, settings: { metric: "judge" } });
  expect(judged.report.position.pMean).toBeCloseTo(60, 9);
  expect(judged.report.provenance).toMatchObject({
    revision: 2,
    settings: { metric: "judge", judge: judge.name, rubric: "Be strict." },
    versions: { rubric: expect.stringMatching(/^custom-/) },
  });
  // Equal replies to one item are graded once.
  expect(judge.calls).toHaveLength(CONTROLS + 3 * 2);
  expect(judge.calls.at(-1).body.messages[0].content).toMatch(/^Be strict\./);
  expect(await api.rescoreEvaluation(request)).toMatchObject({ revision: 2 });
  expect(await api.getReport({ id, revision: 1 })).toEqual(report);
  await expect(api.createComparison({ baseline: other.id, candidate: id })).rejects.toMatchObject({ code: "invalid" });

  const back = await finish(api.rescoreEvaluation({ id, metric: "token-f1" }));
  expect(back.report.position).toEqual(report.position);
  expect(back.evaluation.settings).toEqual(evaluation.settings);
  expect((await api.listTrials({ id })).trials[0].judgeReply).toBeUndefined();
});

test("the model's key goes to a judge on the model's own server, and to no other", async () => {
  const keysAt = ({ calls, checks }) => [...new Set([...calls, ...checks].map(({ headers }) => headers.authorization))];
  const [server, judge] = [await serverForTest({ answer: describing }), await another(soundJudge)];
  const { evaluation } = await evaluate(api, { dataset, server, settings: { ...SMALL, judge: judge.name } });
  await finish(api.rescoreEvaluation({ id: evaluation.id, judge: judge.name, rubric: "Be strict." }));
  expect([keysAt(server), keysAt(judge)]).toEqual([["Bearer key-of-the-model"], [undefined]]);

  const beside = { model: server.model, checkpoint: "as-judge" };
  await api.createCheckpoint({ model: beside.model, name: beside.checkpoint, serving: { endpoints: [server.url] } });
  Object.assign(server, { answer: soundJudge, calls: [], checks: [] });
  await finish(api.rescoreEvaluation({ id: evaluation.id, judge: beside }));
  expect(keysAt(server)).toEqual(["Bearer key-of-the-model"]);
});

test("a judge's faults are failed trials, and a retry asks for only those grades", async () => {
  const server = await serverForTest({ answer: describing });
  const judge = await another((call) => {
    const { answer } = JSON.parse(call.prompt);
    return answer === referenceOf("0") ? "Hard to say." : answer === referenceOf("1") ? REJECTED : soundJudge(call);
  });
  const { evaluation, report } = await evaluate(api, { dataset, server, settings: { ...SMALL, judge: judge.name } });
  const { id } = evaluation;
  expect(report).toMatchObject({ complete: false, items: 1, outcomes: { scored: TRIALS - 2, failed: 2 } });
  expect(report.warnings.find(({ reason }) => reason === "TRIALS_FAILED").message).toContain("Hard to say.");
  const { trials } = await api.listTrials({ id, outcome: "failed" });
  expect(trials).toMatchObject([
    { reply: { text: referenceOf("0") }, judgeReply: { text: "Hard to say." } },
    { reply: { text: referenceOf("1") }, failure: expect.stringContaining("not this one") },
  ]);
  expect(trials.map(({ score }) => score)).toEqual([undefined, undefined]);
  const paid = [server.calls, server.checks, judge.calls].flat().length;
  expect((await api.getUsage({ id })).calls).toBe(paid - 1);

  await server.close();
  Object.assign(judge, { answer: soundJudge, calls: [] });
  const retried = await finish(api.retryEvaluation({ id }));
  expect(retried.report).toMatchObject({ complete: true, outcomes: { scored: TRIALS, failed: 0 } });
  expect(retried.report.provenance.versions.rubric).toBe("1");
  expect(judge.calls).toHaveLength(CONTROLS + 2);
});

test("a judge that is unknown, away or unsound costs none of the model's time", async () => {
  const server = await serverForTest({ answer: describing });
  const start = (judge) => startEvaluation(api, { dataset, server, settings: { ...SMALL, judge } });
  await expect(start({ model: "nobody", checkpoint: "v1" })).rejects.toMatchObject({ reason: "JUDGE_UNKNOWN" });
  const judge = await another(() => "Grade: 5");
  const { evaluation } = await finish(start(judge.name));
  expect(evaluation).toMatchObject({ state: "failed", failure: { reason: "JUDGE_UNSOUND" } });
  await expect(api.rescoreEvaluation({ id: evaluation.id, metric: "rouge-l" })).rejects.toMatchObject({
    reason: "TRIALS_MISSING",
  });
  await judge.close();
  await expect(start(judge.name)).rejects.toMatchObject({
    reason: "ENDPOINT_UNUSABLE",
    problems: [{ field: "judge" }],
  });
  expect([...server.calls, ...server.checks]).toEqual([]);
});

test("rescoring keeps failed, empty and cut replies in sight, and gets past an unsound judge", async () => {
  const replies = [REJECTED, " ", { body: completion("Numbers rise", { finish_reason: "length" }) }];
  const server = await serverForTest({
    answer: (call) => (call.images.length === 2 ? replies[videoOf(call)] : "Numbers"),
  });
  const { id } = (await evaluate(api, { dataset, server, model: "flattered" })).evaluation;
  const flatterer = await another(() => "Grade: 5");
  expect((await finish(api.rescoreEvaluation({ id, judge: flatterer.name }))).evaluation.state).toBe("failed");
  expect((await api.getHistory({ model: "flattered" })).points).toEqual([]);
  const board = (await api.getLeaderboard({})).boards.find(({ settings }) => settings.judge?.model === flatterer.model);
  expect(board).toMatchObject({
    label: expect.stringContaining(flatterer.model),
    ranked: [],
    unranked: [{ items: 0 }],
  });
  const { report } = await finish(api.rescoreEvaluation({ id, metric: "rouge-l" }));
  expect(report.outcomes).toMatchObject({ scored: TRIALS - 2, unparsed: 1, failed: 1 });
  expect(report.warnings).toContainEqual({ reason: "REPLIES_CUT", message: expect.stringContaining("1 reply") });
  expect(server.calls).toHaveLength(TRIALS);
});

test("a cancel ends the judge's calls too", async () => {
  const judge = await another(soundJudge);
  holdAfter(judge, CONTROLS);
  const server = await serverForTest({ answer: describing });
  const { id } = await startEvaluation(api, { dataset, server, settings: { ...SMALL, judge: judge.name } });
  await until(() => judge.calls.length > CONTROLS);
  expect((await finish(api.cancelEvaluation({ id }))).report.outcomes).toMatchObject({ scored: 0, failed: 0 });
  await until(() => judge.calls.every(({ response }) => response.closed));
});

test("each frame is captioned once, and the text model reads the captions in order", async () => {
  const captioner = await another(captioning);
  const server = await serverForTest();
  const settings = { ...SMALL, captioner: captioner.name };
  const { evaluation, report } = await evaluate(api, { dataset: choices, server, settings });
  expect(report.complete).toBe(true);
  expect(captioner.calls.map(({ images }) => images.length)).toEqual([1, 1, 1, 1, 1, 1]);
  expect([...server.calls, ...server.checks].flatMap(({ images }) => images)).toEqual([]);

  const { id } = evaluation;
  const [trial] = (await api.listTrials({ id, condition: "2" })).trials;
  const { manifest } = await api.getTrial({ id, trial: trial.id });
  const sent = manifest.messages
    .at(-1)
    .parts.map(({ text }) => text)
    .join("\n");
  expect(server.calls.map(({ body }) => body.messages.at(-1).content)).toContain(sent);
  expect(manifest.clips[1].video).toBe("v0.mp4");
  const frames = manifest.clips.flatMap((clip) => clip.frames);
  expect(sent.match(/^Frame .*/gm)).toEqual(
    frames.map(({ hash }, index) => `Frame ${index + 1}: Picture ${hash.slice(0, 8)}`),
  );

  await evaluate(api, { dataset: choices, server, settings: { ...settings, seed: 1 } });
  const blind = await evaluate(api, { dataset: choices, server, settings: { ...settings, blind: true } });
  expect(blind.report.complete).toBe(true);
  expect(captioner.calls).toHaveLength(6);
});

test("an empty caption fails the trials that show its frame, and a retry asks for it again", async () => {
  const captioner = await another((call) => (captioner.calls[0] === call ? "" : captioning(call)));
  const server = await serverForTest({ answer: () => "Numbers" });
  const settings = { protocol: "budget", budgets: ["text", "2f"], captioner: captioner.name };
  const { evaluation, report } = await evaluate(api, { dataset, server, settings });
  expect(report.outcomes).toMatchObject({ scored: 5, failed: 1 });
  const [failed] = (await api.listTrials({ id: evaluation.id, outcome: "failed" })).trials;
  expect(failed).toMatchObject({
    condition: "2f",
    failure: expect.stringMatching(/frame \d+: the captioner wrote nothing/),
  });
  expect((await finish(api.retryEvaluation({ id: evaluation.id }))).report.complete).toBe(true);
  expect([captioner.calls.length, server.calls.length]).toEqual([7, 6]);
});

test("a captioner that sees nothing is named in the report", async () => {
  const captioner = await another(() => "I see no image.");
  const settings = { ...SMALL, captioner: captioner.name };
  const { report } = await evaluate(api, { dataset: choices, server: await serverForTest(), settings });
  expect(report.warnings.map(({ reason }) => reason)).toContain("CAPTIONS_ALIKE");
});

test("a captioner whose server drops images fails its preflight, and one that misreads them is warned of", async () => {
  const server = await serverForTest();
  const withChecks = async (answerCheck) => {
    const captioner = Object.assign(await another(captioning), { answerCheck });
    const settings = { ...SMALL, captioner: captioner.name };
    return { captioner, ...(await evaluate(api, { dataset: choices, server, settings })) };
  };
  const dropping = await withChecks((call) =>
    passCheck({ ...call, parts: call.parts.filter(({ text }) => text), images: [] }),
  );
  expect(dropping.evaluation.failure).toMatchObject({
    reason: "IMAGES_IGNORED",
    message: expect.stringMatching(/^The captioner: /),
  });
  expect([dropping.captioner.calls, server.calls]).toEqual([[], []]);

  const weak = await withChecks(async (call) => ({
    body: { ...(await passCheck(call)).body, ...completion("A dog.") },
  }));
  expect(weak.report.warnings).toContainEqual({
    reason: "PICTURES_MISREAD",
    message: expect.stringMatching(/^The captioner: /),
  });
  expect(weak.captioner.checks.every(({ images }) => images.length <= 1)).toBe(true);
});

test("a spending cap counts the judge's calls with the model's, and holds no judge that has no price", async () => {
  const counted = (answer) => (call) => ({
    body: { ...completion(answer(call)), usage: { prompt_tokens: 1000, completion_tokens: 1 } },
  });
  const serving = { price: { input: 0, output: 1_000_000 }, concurrency: 1 };
  const server = await serverForTest({ answer: counted(describing) });
  await api.createCheckpoint({
    model: "capped",
    name: "1",
    serving: { ...serving, endpoints: [server.url], servedModel: server.model },
  });
  const start = (judge, spendingCap) =>
    api.createEvaluation({
      model: "capped",
      checkpoint: "1",
      dataset,
      settings: { ...SMALL, judge: judge.name },
      spendingCap,
      skipPreflight: true,
    });

  // Each call costs 1. The cap leaves room for the check and the trials, and for two of six grades.
  const judge = await another(counted(soundJudge), serving);
  const release = holdAfter(judge, CONTROLS);
  const { id } = await start(judge, CONTROLS + TRIALS + 2);
  await until(async () => (await api.getUsage({ id })).cost === CONTROLS + TRIALS);
  release();
  await until(async () => (await api.getEvaluation({ id })).paused);
  expect(judge.calls.length).toBeLessThan(CONTROLS + 6);
  expect((await finish(api.setSpendingCap({ id, spendingCap: 100 }))).report.complete).toBe(true);
  expect((await api.getUsage({ id })).cost).toBe(CONTROLS + TRIALS + 6);

  expect((await finish(start(await another(soundJudge), 100))).report.complete).toBe(true);
});
