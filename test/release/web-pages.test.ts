// Every page of the web app, in both themes and at both widths. SCREENSHOTS=folder keeps a picture of each.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { href } from "../../web/location.ts";
import { launchBrowser, openPage, seriousFindings } from "../support/browser.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { makeOpenEnded, soundJudge } from "../support/data/open-ended.ts";
import { ended, evaluate, SMALL, startEmbedded, startEvaluation } from "../support/platform.ts";
import { byContent, startModelServer } from "../support/stand-ins/model-server.ts";
import { buildsFor } from "../support/stand-ins/probe-models.ts";
import { until } from "../support/until.ts";

const model = "a-model-whose-name-is-far-too-long-for-the-screen-of-any-phone";
const item = "q1-0";

let platform;
let browser;
let servers;
let ids;

/** Each with its address, and words that show once it has loaded. */
const PAGES = {
  models: () => [href(["models"]), "Latest of"],
  model: () => [href(["models", model], { entry: "quick" }), "Posted"],
  suite: () => [href(["models", model, "suite"]), "Remove this entry"],
  "model of 100 checkpoints": () => [href(["models", "long"]), "First slipped at"],
  team: () => [href(["team"]), "Count unused files"],
  checkpoint: () => [href(["models", model, "checkpoints", "second"]), "See the comparison"],
  evaluations: () => [href(["evaluations"]), "Waiting for"],
  "new evaluation": () => [href(["evaluations", "new"], { dataset: ids.dataset }), "Frames sent"],
  "running evaluation": () => [href(["evaluations", ids.running]), "The report comes"],
  "position report": () => [href(["evaluations", ids.position]), "Task by position"],
  "budget report": () => [href(["evaluations", ids.budget]), "by budget"],
  explanation: () => [href(["evaluations", ids.explanation]), "Outcomes"],
  ablation: () => [href(["evaluations", ids.ablation]), "Outcomes"],
  audit: () => [href(["evaluations", ids.budget, "audit"]), "Risk factors for confusion"],
  leaks: () => [href(["evaluations", ids.budget, "leaks"]), "With and without the video"],
  details: () => [href(["evaluations", ids.position, "details"]), "prompt tokens"],
  items: () => [href(["evaluations", ids.budget, "items"]), "confused"],
  trial: () => [href(["evaluations", ids.position, "items"], { item, at: "2" }), "The question is about clip 2"],
  "judged trial": () => [href(["evaluations", ids.judged, "items"], { item, at: "2" }), "The judge's reply"],
  "captioned trial": () => [href(["evaluations", ids.captioned, "items"], { item, at: "2" }), "Frame 3: A grey frame."],
  comparisons: () => [href(["comparisons"]), "Earlier comparisons"],
  comparison: () => [href(["comparisons", ids.comparison]), "Items that flipped"],
  "flipped item": () => [href(["comparisons", ids.comparison], { item, at: "2" }), "What the candidate saw"],
  sweeps: () => [href(["sweeps"]), "2 runs on"],
  sweep: () => [href(["sweeps", ids.sweep]), "Context length"],
  leaderboard: () => [href(["leaderboard"]), "Lower CM is better"],
  datasets: () => [href(["datasets"]), "Registered"],
  dataset: () => [href(["datasets", ids.dataset]), "See how"],
  review: () => [href(["datasets", "builds", ids.build]), "Question 1 of"],
  "build's steps": () => [href(["datasets", "builds", ids.build, "steps"]), "What was dropped"],
  "running build": () => [href(["datasets", "builds", ids.runningBuild]), "so far"],
  "unknown page": () => ["#/nothing", "There is no such page"],
};

beforeAll(async () => {
  [platform, browser] = await Promise.all([startEmbedded(), launchBrowser()]);
  const answers = [byContent, () => "A", () => undefined, () => "A grey frame.", soundJudge];
  servers = await Promise.all(answers.map((answer) => startModelServer({ answer })));
  const [server, stubborn, silent, captioner, judge] = servers;
  const { api } = platform;
  const files = await makeNumberedDataset({ clips: 12 });
  const { id: dataset } = await api.createDataset({ path: files.path, videos: files.videos });
  const { id: open } = await api.createDataset(await makeOpenEnded(files));

  const post = async (owner, name, { url, model: servedModel }, step = undefined) => {
    await api.createCheckpoint({ model: owner, name, step, serving: { endpoints: [url], servedModel } });
    return { model: owner, checkpoint: name };
  };
  await api.setSuite({ model, entries: [{ name: "quick", dataset, settings: SMALL }] });
  await post(model, "first", server, 1);
  const second = await post(model, "second", stubborn, 2);
  let verdict;
  for await (verdict of api.watchVerdict(second));
  for (let step = 1; step <= 100; step++) {
    const settings = { ...SMALL, positions: 2, framesPerClip: 1, limitClips: 2 };
    await evaluate(api, {
      dataset,
      server,
      settings,
      step,
      model: "long",
      checkpoint: `a-long-run-with-warm-restarts-step-${step}`,
    });
  }
  const run = async (options) => (await evaluate(api, { dataset, server, ...options })).evaluation.id;
  const sweep = await api.createSweep({
    dataset,
    settings: SMALL,
    checkpoints: [{ model, checkpoint: "first" }],
    axes: { lengths: [{ positions: 3 }, { positions: 4 }] },
  });
  ids = {
    ...(await buildsFor(api, silent)),
    dataset,
    sweep: sweep.id,
    position: sweep.runs[0].evaluation.id,
    comparison: verdict.entries[0].judgements.find(({ comparison }) => comparison).comparison,
    budget: await run({ settings: { protocol: "budget", budgets: ["text", "2f", "4f", "8f"] } }),
    ablation: await run({ settings: { protocol: "ablation", ablationFrames: 4 } }),
    explanation: (await ended(api, await api.explainEvaluation({ id: await run({ settings: SMALL }) }))).id,
    judged: await run({
      dataset: open,
      server: captioner,
      settings: { ...SMALL, judge: await post("judge", "1", judge) },
    }),
    captioned: await run({ settings: { ...SMALL, captioner: await post("captioner", "1", captioner) } }),
    running: (await startEvaluation(api, { dataset, server: silent })).id,
  };
  await until(async () => (await api.getSweep({ id: sweep.id })).reportReady);
}, 600_000);
afterAll(async () => {
  await Promise.all([browser.close(), ...servers.map((server) => server.close())]);
  await platform.stop();
});

test("an audit reruns a sample, and sets it beside the first run", async () => {
  const { page, faults } = await openPage(browser, platform.url);
  await page.goto(`/${href(["evaluations", ids.budget, "audit"])}`);
  page.once("dialog", (question) => question.accept());
  await page.getByRole("button", { name: "Rerun a sample" }).click();
  await page.getByRole("heading", { name: "Replication" }).waitFor();
  await page.locator(".case .picture").first().scrollIntoViewIfNeeded();
  await page.locator(".case img").first().waitFor();
  const [rerun] = (await platform.api.listEvaluations({})).evaluations;
  expect(page.url()).toContain(`against=${rerun.id}`);
  expect(faults).toEqual([]);
  await page.close();
});

describe.each([
  ["light", 1440],
  ["dark", 1440],
  ["light", 390],
  ["dark", 390],
])("%s, %i pixels wide", (colorScheme, width) => {
  let opened;
  beforeAll(async () => {
    opened = await openPage(browser, platform.url, { colorScheme, viewport: { width, height: 800 } });
    return () => opened.page.close();
  });

  test.each(Object.keys(PAGES))("%s has no fault, no serious finding, and fits", async (name) => {
    const { page, faults } = opened;
    const [address, words] = PAGES[name]();
    await page.goto("/#/");
    await page.goto(`/${address}`);
    await page.getByText(words).filter({ visible: true }).first().waitFor();
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${colorScheme}-${width}-${name}.png`, fullPage: true });
    expect(await seriousFindings(page)).toEqual([]);
    // A cell that has been squeezed to a letter or two on each line.
    const squeezed = await page
      .locator("th, td")
      .evaluateAll((cells) =>
        cells
          .filter((cell) => cell.textContent.length > 8 && cell.clientWidth > 0 && cell.clientWidth < 40)
          .map((cell) => cell.textContent),
      );
    expect(squeezed).toEqual([]);
    const cropped = await page.locator(".chart svg").evaluateAll((charts) =>
      charts.flatMap((chart) => {
        const box = chart.closest("section, article").getBoundingClientRect();
        const isOutside = ({ left, right }) => left < box.left || right > box.right;
        return [...chart.querySelectorAll("text")]
          .filter((text) => isOutside(text.getBoundingClientRect()))
          .map((text) => text.textContent);
      }),
    );
    expect(cropped).toEqual([]);
    const overflow = await page.evaluate(() =>
      [document.documentElement, ...document.querySelectorAll("dialog")].map(
        (box) => box.scrollWidth - box.clientWidth,
      ),
    );
    expect(Math.max(...overflow)).toBe(0);
    expect(await page.getByRole("alert").allTextContents()).toEqual([]);
    expect(faults.splice(0)).toEqual([]);
  });
});
