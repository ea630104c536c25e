// The web app in real Chromium, on one platform with two teams. The tests follow one user, so they run in order.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parse } from "csv-parse/sync";
import sharp from "sharp";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { holdRequests, launchBrowser, openPage, seriousFindings } from "../support/browser.ts";
import { askedIn, makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { evaluate, SMALL, startEmbedded } from "../support/platform.ts";
import { holdAfter, startModelServer } from "../support/stand-ins/model-server.ts";
import { buildEnded, makeFootage, scriptedModels } from "../support/stand-ins/probe-models.ts";
import { adminKeyOf, bootstrapKeys, clientsOf } from "../support/teams.ts";
import { until } from "../support/until.ts";

const HOSTILE = `=1+1</pre><img src=x onerror="alert('&amp;')"><script>alert(1)</script>`;
const MODEL = "lab/<b>model</b> #1?";
const REFUSED = /status of 401/;

let platform;
let server;
let browser;
let page;
let faults;
let clients;
let api;
let files;
let first;

const truthOf = ({ prompt }) => askedIn(prompt).truth;
const heading = (name) => page.getByRole("heading", { name, exact: true }).waitFor();
const press = (name) => page.getByRole("button", { name, exact: true }).click();
const follow = (name) => page.getByRole("link", { name, exact: true }).click();

async function download(name) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(name)]);
  return readFile(await file.path());
}

async function signIn(key) {
  await page.getByLabel("API key").fill(key);
  await page.keyboard.press("Enter");
}

beforeAll(async () => {
  [files, server, browser] = await Promise.all([makeNumberedDataset(), startModelServer(), launchBrowser()]);
  const rows = files.rows.map((row) =>
    row.id === "q1-0" ? { ...row, question: `${row.question} ${HOSTILE}`, task: HOSTILE } : row,
  );
  await writeFile(files.path, rows.map((row) => JSON.stringify(row)).join("\n"));
  platform = await startEmbedded({
    environment: {
      FRAMEGAUGE_BOOTSTRAP_KEYS: bootstrapKeys("red", "blue"),
      FRAMEGAUGE_DATASET_ROOTS: `red:${dirname(files.path)}`,
    },
  });
  clients = clientsOf(platform);
  api = clients.connect(adminKeyOf("red"));
  ({ page, faults } = await openPage(browser, platform.url));
});
afterEach(() => expect(faults.splice(0)).toEqual([]));
afterAll(async () => {
  await Promise.all([browser.close(), clients.close(), server.close()]);
  await platform.stop();
});

test("asks for a key, and then opens the view that the link names", async () => {
  const response = await page.goto("/#/datasets");
  expect(response.headers()["content-security-policy"]).toMatch(
    /^default-src 'none'; script-src 'self'; style-src 'self';/,
  );
  await signIn("not-a-key");
  expect(await page.getByRole("alert").textContent()).toContain("does not know this API key");
  await signIn(adminKeyOf("red"));
  await heading("No datasets yet");
  expect(await page.locator(".who").textContent()).toContain("red · admin");
  // The browser logs each refusal: one without a key, and one with the wrong key.
  expect(faults.splice(0)).toEqual([expect.stringMatching(REFUSED), expect.stringMatching(REFUSED)]);
});

test("lists a dataset's problems, and registers it once they are fixed", async () => {
  const broken = join(dirname(files.path), "broken.jsonl");
  await writeFile(broken, JSON.stringify({ ...files.rows[0], video: "absent.mp4" }));
  await press("By paths on the server");
  await page.getByLabel("Dataset file").fill(broken);
  await page.getByLabel("Video folder").fill(files.videos);
  await press("Check and register");
  expect(await page.getByRole("alert").textContent()).toMatch(/"absent.mp4": The video is missing\.$/);
  await page.getByLabel("Dataset file").fill(files.path);
  await press("Check and register");
  await heading("numbered");
});

test("starts an evaluation with its cost shown first, watches it finish, and retries its failed trial", async () => {
  // In a context, the item with the hostile text is answered wrongly. Another has no reply alone.
  const answer = (call) =>
    askedIn(call.prompt).item === "q1-0" && call.images.length > 2 ? `The answer is D. ${HOSTILE}` : truthOf(call);
  server.answer = (call) =>
    askedIn(call.prompt).item === "q3-1" && call.images.length === 2 ? { status: 500, body: "broken" } : answer(call);
  const release = holdAfter(server, 12);
  const serving = { endpoints: [server.url], servedModel: server.model, maxAttempts: 1 };
  await api.createCheckpoint({ model: MODEL, name: "first", serving });

  await follow("New evaluation");
  // The default of ten positions needs more clips than there are.
  expect(await page.getByRole("alert").textContent()).toContain("clips");
  expect(await page.getByRole("button", { name: "Start" }).isDisabled()).toBe(true);
  expect(faults.splice(0)).toEqual([expect.stringContaining("status of 400")]);
  await page.getByLabel("Positions", { exact: true }).fill("3");
  await page.getByLabel(/^Model/).fill(MODEL);
  await page.getByLabel("Checkpoint name").fill("first");
  await page.getByLabel("Frames per clip").fill("2");
  await page.getByText("More settings").click();
  await page.getByLabel("Other settings").fill('{"frameWidth": 64, "frameHeight": 48}');
  await page.getByText("64 × 48 pixels").waitFor();
  expect(await page.locator(".cost .value").allTextContents()).toEqual(["32", "160", "6"]);
  expect(await seriousFindings(page)).toEqual([]);
  await press("Start");

  await heading(`${MODEL} @ first`);
  await page.getByText("of 32 trials").waitFor();
  await page.getByText("Waiting for the model's replies").waitFor();
  release();
  await page.getByText("Incomplete: 1 item is left out.").waitFor();
  server.answer = answer;
  await press("Retry 1 failed trial");
  await page.locator(".facts dt:text-is('revision') + dd:text-is('2')").waitFor();
  [first] = (await api.listEvaluations({})).evaluations;
  expect(first.outcomes).toMatchObject({ correct: 29, wrong: 3, failed: 0 });
  expect(await page.locator(".summary p").textContent()).toBe((await api.getReport({ id: first.id })).summary);
  expect(await seriousFindings(page)).toEqual([]);
});

test("an earlier revision downloads as itself, under a name of its own", async () => {
  await page.goto(`/#/evaluations/${first.id}?revision=1`);
  await page.getByText("This is an earlier report.").waitFor();
  const [file] = await Promise.all([page.waitForEvent("download"), press("↓ Report")]);
  expect(file.suggestedFilename()).toContain(`${first.id}-r1`);
  expect(await readFile(await file.path(), "utf8")).toContain("Incomplete: 1 item is left out.");
  expect(await page.getByRole("button", { name: "↓ Trials" }).isDisabled()).toBe(true);
  await follow("See the latest");
  await page.locator(".facts dt:text-is('revision') + dd:text-is('2')").waitFor();
});

test("downloads a chart that needs no style sheet, and a table that runs no formula", async () => {
  const svg = String(await download("Download Relative score (RS) by position as SVG"));
  expect(svg).not.toContain("var(--");
  expect(svg).toContain("lab/&lt;b&gt;model&lt;/b&gt; #1? @ first");
  const drawn = await sharp(Buffer.from(svg)).metadata();
  const png = await sharp(await download("Download Relative score (RS) by position as PNG")).metadata();
  expect([png.format, png.width]).toEqual(["png", 2 * drawn.width]);
  const table = parse(await download("Download Task by position as CSV"), { bom: true });
  expect(table).toContainEqual([`'${HOSTILE}`, "0", "0", "0"]);
});

test("opens a flipped item's film strip by keyboard, and shows its text as text", async () => {
  await follow("Items");
  await press("flipped 1");
  await page.locator("[aria-rowcount='2']").focus();
  expect(await seriousFindings(page)).toEqual([]);
  for (const key of ["ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await heading("q1-0, at position 2");
  await page.reload();

  const dialog = page.getByRole("dialog");
  await dialog.locator(".strip img").nth(5).waitFor();
  expect(await dialog.locator(".strip").nth(1).locator("figcaption").textContent()).toBe("2 Probe v1.mp4");
  const widths = await dialog
    .locator("img")
    .evaluateAll((images) => Promise.all(images.map((image) => image.decode().then(() => image.naturalWidth))));
  expect(widths).toEqual([64, 64, 64, 64, 64, 64]);
  const [reply, , prompt] = await dialog.locator("pre").allTextContents();
  expect(reply).toBe(`The answer is D. ${HOSTILE}`);
  expect(server.calls.map((call) => call.prompt)).toContain(prompt);
  expect(prompt).toContain(HOSTILE);
  expect(await dialog.locator(".reading").textContent()).toMatch(
    /Wrong\. Read as D: the reply declares “D\.?” as its answer/,
  );
  expect(await page.locator("body script, [onerror]").count()).toBe(0);
  expect(await seriousFindings(page)).toEqual([]);

  await page.keyboard.press("ArrowRight");
  await dialog.locator(".probe b:text-is('3')").waitFor();
  await page.keyboard.press("Escape");
  await page.waitForURL(/items\?show=flipped$/);
  await page.locator("[aria-rowcount='2']").press("Enter");
  await dialog.waitFor();
  await page.goBack();
  await dialog.waitFor({ state: "detached" });
  expect(page.url()).toMatch(/items\?show=flipped$/);
});

test("the grid's pages add up to the trials", async () => {
  const rows = [];
  let pageToken;
  do {
    const grid = await api.getGrid({ id: first.id, pageSize: 3, pageToken });
    rows.push(
      ...grid.rows.flatMap(({ item, outcomes }) => grid.conditions.map((at, column) => [item, at, outcomes[column]])),
    );
    pageToken = grid.nextPageToken;
  } while (pageToken);
  const { trials } = await api.listTrials({ id: first.id });
  expect(rows).toEqual(trials.map(({ item, condition, outcome }) => [item, condition, outcome[0]]));
});

test("compares two checkpoints, and shows both replies to an item that flipped", async () => {
  server.answer = truthOf;
  const { evaluation } = await evaluate(api, {
    dataset: "numbered",
    server,
    model: MODEL,
    checkpoint: "second",
    settings: SMALL,
  });
  await follow("Compare");
  await page.getByLabel("Baseline").selectOption(evaluation.id);
  await press("Compare");
  await heading("first against second");
  const [{ gate }] = (await api.listComparisons({})).comparisons;
  expect(await page.locator(".summary > *").allTextContents()).toEqual([gate.verdict, gate.summary]);
  expect(await seriousFindings(page)).toEqual([]);
  await press("q1-0, lost at 2");
  await Promise.all([heading("The baseline's reply"), heading("The candidate's reply")]);
  expect(await page.locator(".reply pre").allTextContents()).toEqual(["B", `The answer is D. ${HOSTILE}`]);
  await press("Close");

  await follow("Models");
  await follow(MODEL);
  await heading("Checkpoints");
  const drift = await page.getByRole("img", { name: /^Mean relative score/ }).getAttribute("aria-label");
  expect(drift).toMatch(/by checkpoint: 66.7, 100.0$/);
});

test("starts a new checkpoint from its endpoint, and cancels it", async () => {
  server.answer = () => undefined;
  await page.goto(
    `/#/evaluations/new?${new URLSearchParams({ model: server.model, checkpoint: "third", more: JSON.stringify(SMALL) })}`,
  );
  await page.getByLabel("Endpoints").fill(server.url);
  await press("Start");
  page.once("dialog", (question) => question.accept());
  await press("Cancel");
  await page.getByRole("button", { name: "Resume" }).waitFor();
  expect((await api.listEvaluations({ checkpoint: "third" })).evaluations).toMatchObject([{ state: "cancelled" }]);
});

test("reviews candidate probes by keyboard, and registers those that were kept", async () => {
  const videos = join(dirname(files.path), "footage");
  await mkdir(videos);
  await makeFootage(videos, "v.mp4", [{ pattern: "a" }]);
  server.answer = scriptedModels;
  const order = { name: "built", videos, captioner: { model: MODEL, checkpoint: "second" } };
  const { id } = await buildEnded(api, await api.createProbeBuild(order));
  const candidates = async () => (await api.listProbeCandidates({ id })).candidates;
  const at = (number) => page.getByText(`Question ${number} of 3`).waitFor();
  await follow("Datasets");
  await follow("built");
  await page.locator(".review img").first().waitFor();
  expect(await seriousFindings(page)).toEqual([]);

  // No save ends until all the keys are in, and the first one then fails.
  let saves = await holdRequests(page, "**/review");
  for (const key of ["a", "r"]) await page.keyboard.press(key);
  await at(3);
  await saves.fail(1);
  await page.getByText("Question 1 was not saved").waitFor();
  await until(async () => (await candidates())[1].decision === "reject");
  await at(3);
  expect(faults.splice(0)).toEqual([expect.stringContaining("status of 503")]);
  for (const key of ["k", "k", "a"]) await page.keyboard.press(key);
  await at(3);
  await page.keyboard.press("e");
  await heading("Edit the question");
  // These letters are commands outside the dialog.
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("<i>are u jk</i>?");
  await page.keyboard.press("Enter");
  await page.getByText("All are reviewed.").waitFor();
  await heading("<i>are u jk</i>?");
  expect((await candidates()).map(({ decision }) => decision)).toEqual(["accept", "reject", "edit"]);

  for (const number of [2, 1]) await page.keyboard.press("k").then(() => at(number));
  await page.keyboard.press("u");
  await page.getByText("1 left").waitFor();
  const linesOf = async () =>
    String(await download("↓ JSONL"))
      .trim()
      .split("\n").length;
  expect(await linesOf()).toBe(2);
  await page.getByLabel("Leave out those not reviewed").check();
  expect(await linesOf()).toBe(1);
  await page.getByLabel("Leave out those not reviewed").uncheck();
  saves = await holdRequests(page, "**/review");
  await page.keyboard.press("r");
  await press("Register the dataset");
  await saves.release();
  await heading("Contents");
  expect(await api.getDataset({ id: "built" })).toMatchObject({ items: 1 });
});

test("another team sees none of it, and a key that may only read is told why it cannot act", async () => {
  const blue = clients.connect(adminKeyOf("blue"));
  const key = await blue.createKey({ role: "read" });
  await page.goto(`/#/evaluations/${first.id}`);
  await heading(`${MODEL} @ first`);
  const other = await page.context().newPage();
  await other.goto("/");
  await other.getByLabel("API key").fill(adminKeyOf("red"));
  await other.keyboard.press("Enter");
  await other.getByRole("button", { name: "Sign out" }).click();
  await other.close();
  await signIn(key.secret);
  expect(await page.getByRole("alert").textContent()).toContain("There is no evaluation");
  await follow("Models");
  await heading("No models yet");
  const refused = page.getByRole("button", { name: "New evaluation", disabled: true });
  expect(await refused.getAttribute("title")).toBe(
    "This needs a key with the write role, and yours has the read role.",
  );

  await blue.revokeKey({ id: key.id });
  await follow("Datasets");
  await page.getByText("This API key has been revoked.").waitFor();
  expect(faults.splice(0).filter((fault) => !/status of 40[14]/.test(fault))).toEqual([]);
});
