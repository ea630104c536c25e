// A request that is all another team's is refused at its first name. These hold one such name among the team's own.
import { dirname } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { makeOpenEnded } from "../support/data/open-ended.ts";
import { evaluate, SMALL, startEmbedded } from "../support/platform.ts";
import { startModelServer } from "../support/stand-ins/model-server.ts";
import { adminKeyOf, bootstrapKeys, clientsOf, outcomeOf, PROTOCOLS } from "../support/teams.ts";

const BUDGET = { protocol: "budget", budgets: ["text", "1f"] };
const nobody = { model: "nobodys-model", dataset: "ds-0123456789abcdef", evaluation: "ev-0123456789abcdef" };
let platform;
let clients;
let server;
let files;
let red;
let blue;

/** Both teams have the same files and settings, so nothing but the team keeps their results apart. */
async function furnish(team) {
  const api = clients.connect(adminKeyOf(team));
  const model = `${team}s-model`;
  const { id: dataset } = await api.createDataset({ name: team, path: files.path, videos: files.videos });
  const { evaluation } = await evaluate(api, { dataset, server, model, checkpoint: "1", settings: BUDGET });
  return { api, model, dataset, evaluation: evaluation.id };
}

beforeAll(async () => {
  [files, server] = await Promise.all([makeNumberedDataset({ clips: 3, questions: 1 }), startModelServer()]);
  const environment = {
    FRAMEGAUGE_BOOTSTRAP_KEYS: bootstrapKeys("red", "blue"),
    FRAMEGAUGE_DATASET_ROOTS: `*:${dirname(files.path)}`,
  };
  platform = await startEmbedded({ environment });
  clients = clientsOf(platform);
  [red, blue] = await Promise.all(["red", "blue"].map(furnish));
  blue.open = (await blue.api.createDataset(await makeOpenEnded(files))).id;
  blue.openEnded = (await evaluate(blue.api, { dataset: blue.open, server })).evaluation.id;
});
afterAll(() => Promise.all([clients.close().then(platform.stop), server.close()]));

const first = (model) => ({ model, checkpoint: "1" });
const own = () => ({ ...first(blue.model), dataset: blue.dataset, settings: BUDGET });
const sweep = (fields) => ({
  dataset: blue.dataset,
  settings: SMALL,
  checkpoints: [first(blue.model)],
  axes: { lengths: [{ positions: 2 }, { positions: 3 }] },
  ...fields,
});

const CASES = [
  ["createEvaluation", "dataset", (dataset) => ({ ...own(), dataset })],
  [
    "createEvaluation",
    "model",
    (model) => ({ ...own(), dataset: blue.open, settings: { ...SMALL, judge: first(model) } }),
  ],
  ["createEvaluation", "model", (model) => ({ ...own(), settings: { ...SMALL, captioner: first(model) } })],
  ["createEvaluation", "evaluation", (baseline) => ({ ...own(), stopEarly: { baseline } })],
  ["rescoreEvaluation", "model", (model) => ({ id: blue.openEnded, judge: first(model) })],
  ["createSweep", "model", (model) => sweep({ checkpoints: [first(blue.model), first(model)] })],
  ["createSweep", "model", (model) => sweep({ settings: { ...SMALL, captioner: first(model) } })],
  ["matchEvaluations", "evaluation", (id) => ({ evaluations: [blue.evaluation, id] })],
  ["createComparison", "evaluation", (baseline) => ({ baseline, candidate: blue.evaluation })],
  ["createComparison", "evaluation", (candidate) => ({ baseline: blue.evaluation, candidate })],
  ["setSuite", "dataset", (dataset) => ({ model: blue.model, entries: [{ name: "entry", dataset }] })],
  [
    "createProbeBuild",
    "model",
    (model) => ({ videos: files.videos, captioner: first(blue.model), checker: first(model) }),
  ],
];

test.each(CASES)("%s takes another team's %s for one that does not exist (%#)", async (method, kind, request) => {
  for (const protocol of PROTOCOLS) {
    const api = clients.connect(adminKeyOf("blue"), protocol);
    const outcome = async (name) =>
      JSON.stringify(await outcomeOf(api[method](request(name)))).replaceAll(name, "<name>");
    const foreign = await outcome(red[kind]);
    expect(foreign).toMatch(/^\{"code":.*<name>/);
    expect(foreign).toBe(await outcome(nobody[kind]));
  }
});

test("a leaderboard of the same items holds one team's rows", async () => {
  const { boards } = await blue.api.getLeaderboard({ protocol: "budget" });
  expect(boards.flatMap(({ ranked, unranked }) => [...ranked, ...unranked])).toMatchObject([{ model: blue.model }]);
});
