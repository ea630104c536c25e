// A person with no terminal sets everything up, and removes a mistake. The tests follow that person, so they run in order.
import { renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { range } from "../../core/base/collections.ts";
import { holdRequests, launchBrowser, openPage, seriousFindings } from "../support/browser.ts";
import { askedIn, makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation } from "../support/platform.ts";
import { serverForTest, startModelServer } from "../support/stand-ins/model-server.ts";
import { receiverForTest, SIGNING_VARIABLES } from "../support/stand-ins/webhook-receiver.ts";

const right = ({ prompt }) => askedIn(prompt).truth;
const wrongInContext = (call) =>
  call.images.length > 1 && askedIn(call.prompt).item.endsWith("-1") ? "ABCD".replace(right(call), "")[0] : right(call);
const TINY = { ...SMALL, positions: 2, framesPerClip: 1 };

let platform;
let api;
let browser;
let page;
let faults;
let good;
let dataset;

const heading = (name) => page.getByRole("heading", { name, exact: true }).waitFor();
const press = (name, within = page) => within.getByRole("button", { name, exact: true }).click();
const follow = (name) => page.getByRole("link", { name, exact: true }).first().click();
const field = (label, within = page) => within.getByLabel(new RegExp(`^${label}`));
const dialog = () => page.getByRole("dialog");
const alert = (words) => page.getByRole("alert").filter({ hasText: words }).waitFor();
const expectRefusal = (status) =>
  expect(faults.splice(0)).toContainEqual(expect.stringContaining(`status of ${status}`));
const newEvaluation = (query) =>
  page.goto(`/#/evaluations/new?${new URLSearchParams({ more: JSON.stringify(TINY), ...query })}`);

async function fill(values, within = dialog()) {
  for (const [label, value] of Object.entries(values)) await field(label, within).fill(String(value));
}

beforeAll(async () => {
  [platform, browser, good] = await Promise.all([
    startEmbedded({ environment: SIGNING_VARIABLES }),
    launchBrowser(),
    startModelServer({ answer: right }),
  ]);
  ({ api } = platform);
  ({ page, faults } = await openPage(browser, platform.url));
});
afterEach(async () => {
  expect(faults.splice(0).filter((fault) => !fault.includes("status of 404"))).toEqual([]);
  expect(await seriousFindings(page)).toEqual([]);
  expect(await page.locator("main").innerText()).not.toMatch(/\s--[a-z]/);
});
afterAll(async () => {
  await Promise.all([browser.close(), good.close()]);
  await platform.stop();
});

test("uploads a table of unknown columns and its videos, with progress, and goes on after a failure", async () => {
  const { path, videos, rows } = await makeNumberedDataset({ clips: 12 });
  const table = join(dirname(path), "mine.csv");
  const lines = rows.map(({ id, video, question, options, answer, task }) => [
    id,
    video,
    question,
    ...options,
    "ABCD".indexOf(answer),
    task,
  ]);
  writeFileSync(table, [["qid", "clip", "asked", "a0", "a1", "a2", "a3", "label", "category"], ...lines].join("\n"));
  renameSync(join(videos, "v3.mp4"), join(videos, "v3.MP4"));
  await page.goto("/#/datasets");
  await field("Dataset file").setInputFiles(table);
  await field("Video folder").setInputFiles(videos);
  await press("Check and register");
  await alert("fill in “Columns”");
  expect(await field("Video column").inputValue()).toBe("clip");
  await field("Question column").selectOption("asked");
  await field("Answer is written as").selectOption("index0");

  const uploads = await holdRequests(page, /uploads\/[0-9a-f]{64}/);
  await press("Check and register");
  await page.getByText(/^Sending 0.0 of/).waitFor();
  uploads.fail(1);
  await alert("The server is busy.");
  expectRefusal(503);
  await press("Check and register");
  await heading("mine");
  dataset = await api.getDataset({ id: "mine" });
  expect(dataset).toMatchObject({ items: 24, videos: 12, tasks: ["even", "odd"] });
});

test("creates a model, and gives it a suite of two entries with a gate", async () => {
  await follow("Models");
  await press("New model");
  await fill({ Name: "m" });
  await press("Create");
  await follow("Suite and gate");
  for (const [place, [name, where]] of [
    ["first", "task=even"],
    ["second", ""],
  ].entries()) {
    await press("Add an entry");
    const entry = page.locator("section").nth(place);
    await entry.getByText("More settings").click();
    await fill(
      { "Entry name": name, Positions: 2, "Frames per clip": 1, "Frame width": 64, "Frame height": 48, Where: where },
      entry,
    );
  }
  const gate = page.locator("section").nth(2);
  await press("Add a rule", gate);
  await field("Metric", gate).selectOption("meanAccuracy");
  await fill({ Tolerance: 20, Task: "absent" }, gate);
  await press("Save the suite");
  await alert("rules.0.task");
  expectRefusal(400);
  await fill({ Task: "" }, gate);
  await press("Save the suite");
  await heading("m");
  const suite = await api.getSuite({ model: "m" });
  expect(suite).toMatchObject({
    gate: { rules: [{ metric: "meanAccuracy", tolerance: 20 }] },
    entries: [{ settings: { where: { task: "even" } } }, { settings: TINY }],
  });

  await follow("Suite and gate");
  await press("Save the suite");
  await heading("m");
  expect(await api.getSuite({ model: "m" })).toEqual(suite);
});

async function post(name, step, server) {
  await page.goto("/#/models/m");
  await press("Post a checkpoint");
  await fill({ "Checkpoint name": name, Step: step, Endpoints: server.url, "Served as": server.model });
  await press("Post");
  await heading(`m @ ${name}`);
}

test("posts checkpoints and pins a baseline, and the pages open on the failure", async () => {
  await post("one", 1, good);
  await press("Pin as the baseline");
  await page.getByText("It is this model's pinned baseline.").waitFor();
  for await (const _ of api.watchVerdict({ model: "m", checkpoint: "one" }));
  await post("two", 2, await serverForTest({ answer: wrongInContext, root: "/worse" }));
  await heading("fail");
  await api.createCheckpoint({
    model: "m",
    name: "stepless",
    serving: { endpoints: [good.url], servedModel: good.model },
  });
  for await (const _ of api.watchVerdict({ model: "m", checkpoint: "stepless" }));

  await follow("Models");
  expect(await page.locator(".card .badge").textContent()).toBe("fail");
  await follow("m");
  expect(await page.locator(".tabs [aria-current]").textContent()).toBe("second");
  const slipped = (task) =>
    page
      .getByRole("row", { name: new RegExp(`^${task} `) })
      .getByRole("cell")
      .first()
      .innerText();
  expect([await slipped("even"), await slipped("odd")]).toEqual(["never", expect.stringMatching(/^two/)]);
});

test("explains a report, and runs an ablation", async () => {
  const { evaluation } = await evaluate(api, { dataset: dataset.id, server: good, settings: SMALL });
  await page.goto(`/#/evaluations/${evaluation.id}`);
  await press("Explain");
  await page.getByText(/takes at most [\d,]+ new requests/).waitFor();
  await press("Start");
  await page.waitForURL((url) => !url.hash.includes(evaluation.id));
  const [explanation] = (await api.listEvaluations({})).evaluations;
  await ended(api, explanation);
  await page.getByText((await api.getReport({ id: explanation.id })).summary).waitFor();

  await newEvaluation({ model: "m", checkpoint: "one", more: "" });
  await field("Protocol").selectOption("ablation");
  await fill({ Frames: 4, "Only this many clips": 3 }, page);
  await page.getByText("6 items under 5 conditions").waitFor();
  await press("Start");
  await heading("Outcomes");
  expect((await api.listEvaluations({})).evaluations[0].settings).toMatchObject({
    protocol: "ablation",
    ablationFrames: 4,
  });
});

test("the leaderboard filters every page", async () => {
  const { boards, nextPageToken } = await api.getLeaderboard({ protocol: "position", pageSize: 1 });
  expect([boards.length, Boolean(nextPageToken)]).toEqual([1, true]);
  await follow("Leaderboard");
  await field("Protocol").selectOption("position");
  await page.locator("section").nth(3).waitFor({ state: "detached" });
  await page.locator("section").nth(2).waitFor();
});

test("a spending cap needs a price, and its refusal leaves nothing behind", async () => {
  await newEvaluation({ model: "capped", checkpoint: "c", limitClips: 2 });
  await fill({ Endpoints: good.url, "Served as": good.model, "Spending cap": 5 }, page);
  await press("Start");
  await alert("fill in “Input price” and “Output price”");
  faults.splice(0);
  await expect(api.getModel({ model: "capped" })).rejects.toMatchObject({ code: "not-found" });
  await fill({ "Input price": 1, "Output price": 2 }, page);
  await press("Start");
  await heading("capped @ c");
  expect((await api.listEvaluations({ model: "capped" })).evaluations).toMatchObject([{ spendingCap: 5 }]);
  await heading("Outcomes");
});

test("a rate limit shows, a run whose trials all fail says why, and it goes on at another server", async () => {
  const first = await serverForTest({
    root: "/same",
    answer: () => ({ status: 429, headers: { "retry-after": "1" }, body: {} }),
  });
  const { id } = await startEvaluation(api, {
    model: "moving",
    dataset: dataset.id,
    server: first,
    settings: { ...TINY, limitClips: 1 },
    serving: { maxAttempts: 20 },
  });
  await page.goto(`/#/evaluations/${id}`);
  await page.getByText("Waiting for the model server's rate limit to pass").waitFor();
  first.answer = () => ({ status: 400, body: { error: { message: "No such luck." } } });
  await page.getByText("all trials failed").waitFor();
  await alert(/Every trial failed.*No such luck/);

  const move = async (server) => {
    await fill({ Endpoints: server.url });
    await press("Save and resume");
  };
  await press("Change the server");
  await move(await serverForTest({ root: "/other", answer: right }));
  await alert("/other");
  faults.splice(0);
  if (!(await dialog().isVisible())) await press("Change the server");
  await move(await serverForTest({ root: "/same", answer: right }));
  await page.locator(".title .badge.good").waitFor();
  expect((await api.getEvaluation({ id })).outcomes).toMatchObject({ correct: 6, failed: 0 });
});

test("adds, tests and removes a webhook, and shows its deliveries", async () => {
  const receiver = await receiverForTest();
  await follow("Team");
  await press("Add a webhook");
  await dialog().getByLabel("URL", { exact: true }).fill(receiver.url);
  await fill({ "Secret variable": "SIGNING" });
  await press("Add");
  await press("Test");
  await page.getByText("The receiver answered HTTP 200").waitFor();
  await press("Close");
  await evaluate(api, { dataset: dataset.id, server: good, settings: { ...TINY, limitClips: 1 } });
  await press("Deliveries");
  await dialog().getByText("delivered").waitFor();
  await press("Close");
  await press("Remove");
  await press("Remove it");
  await page.getByText(receiver.url).waitFor({ state: "detached" });
  expect(receiver.messages().map(({ type }) => type)).toEqual(["webhook.test", "evaluation.ended"]);
});

test("shows what goes with a deletion, or what stands in its way, and then deletes", async () => {
  const [{ id, checkpoint }] = (await api.listEvaluations({ model: "moving" })).evaluations;
  await page.goto(`/#/datasets/${dataset.id}`);
  await press("Delete");
  await alert("is in use, so nothing was deleted");
  expectRefusal(422);
  await press("Close");
  for (const [path, shown] of [
    [`evaluations/${id}`, id],
    [`models/moving/checkpoints/${checkpoint}`, "1 checkpoint"],
    ["models/m", /3 checkpoints.*\s+7 evaluations/],
    [`datasets/${dataset.id}`, /1 dataset.*\s+4 evaluations/],
  ]) {
    await page.goto(`/#/${path}`);
    const before = await api.listEvaluations({});
    await press("Delete");
    expect(await dialog().locator("ul").innerText()).toMatch(shown);
    expect((await api.listEvaluations({})).evaluations).toHaveLength(before.evaluations.length);
    await press("Delete for good");
    await page.waitForURL((url) => url.hash !== `#/${path}`);
  }
  expect([(await api.listEvaluations({})).evaluations, (await api.listDatasets({})).datasets]).toEqual([[], []]);
});

test("makes the server's first key without locking itself out, shows a secret once, and revokes it", async () => {
  await follow("Team");
  for (const number of range(2)) {
    await press("Make a key");
    await fill({ Name: `key ${number}` });
    await field("Role").selectOption(number === 0 ? "admin" : "read");
    await press("Make it");
    await page.getByRole("rowheader", { name: `key ${number}` }).waitFor();
  }
  const headers = { authorization: `Bearer ${await page.locator(".secret").textContent()}` };
  const status = async () => (await fetch(`${platform.url}/v1/identity`, { headers })).status;
  expect(await status()).toBe(200);
  await page.reload();
  await press("Revoke", page.getByRole("row", { name: "key 1" }));
  await press("Revoke for good");
  await page.getByText("revoked", { exact: true }).waitFor();
  expect([await status(), await page.locator(".secret").count()]).toEqual([401, 0]);
});
