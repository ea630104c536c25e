// How quickly the item grid opens, filters and scrolls in Chromium, beside reading the same trials from the list.
import { mkdtemp, rm } from "node:fs/promises";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import type { Page } from "playwright-core";
import { generateProbes } from "../calibration/probes/generate.ts";
import { startCalibrationServer } from "../calibration/server.ts";
import { type Client, createClient } from "../client/index.ts";
import { at, range } from "../core/base/collections.ts";
import { startPlatform } from "../server/platform.ts";
import { launchBrowser, openPage } from "../test/support/browser.ts";

/** Under 11 conditions, these are 13,002 and 130,009 trials. */
const ITEMS = [1182, 11_819];
const CONDITIONS = 11;
const OPENINGS = 5;
const SCROLLS = 40;

const folder = await mkdtemp(join(tmpdir(), "framegauge-bench-"));
const dataDir = join(folder, "data");

async function withPlatform<T>(work: (api: Client, url: string) => Promise<T>): Promise<T> {
  const platform = await startPlatform({ dataDir, environment: { FRAMEGAUGE_LOG_LEVEL: "error" } });
  const api = createClient({ server: platform.url });
  return work(api, platform.url).finally(() => api.close().then(platform.stop));
}

/** A small, real evaluation for each size. */
async function evaluateSeeds(api: Client): Promise<string[]> {
  const server = await startCalibrationServer({ curve: "lost-in-the-middle" });
  const { dataset: path, videos } = await generateProbes({ folder: join(folder, "probes"), clips: 12 });
  const { id: dataset } = await api.createDataset({ path, videos });
  const names = { model: server.model, checkpoint: "bench" };
  await api.createCheckpoint({ model: names.model, name: names.checkpoint, serving: { endpoints: [server.url] } });
  const settings = { limitClips: 2, framesPerClip: 2, frameWidth: 160, frameHeight: 120 };
  const ids: string[] = [];
  for (const _ of ITEMS) {
    const { id } = await api.createEvaluation({ ...names, dataset, settings });
    for await (const { reportReady } of api.watchEvaluation({ id })) if (reportReady) ids.push(id);
  }
  await server.close();
  return ids;
}

/** Copies an evaluation's items and trials in the scorer's tables, which is quicker than asking a model. */
async function grow(db: PGlite, id: string, items: number): Promise<void> {
  const copies = `(select count(*)::int as own from scorer.items where evaluation = $1) seed,
    generate_series(own, $2::int - 1) number`;
  await db.query(
    `insert into scorer.trials (evaluation, item_key, condition, answer, sequence, outcome, score, choice)
     select evaluation, left(md5(number::text), 16), condition, answer, number * ${CONDITIONS} + sequence % ${CONDITIONS},
       outcome, score, choice
     from ${copies}, scorer.trials where evaluation = $1 and sequence / ${CONDITIONS} = number % own`,
    [id, items],
  );
  await db.query(
    `insert into scorer.items (evaluation, key, item)
     select evaluation, left(md5(number::text), 16), item::jsonb || jsonb_build_object('id', 'copy-' || number, 'number', number)
     from ${copies}, scorer.items where evaluation = $1 and (item ->> 'number')::int = number % own`,
    [id, items],
  );
  await db.query(
    "update scorer.evaluations set scoring_state = jsonb_set(scoring_state::jsonb, '{plan,trials}', to_jsonb($2::int)) where id = $1",
    [id, items * CONDITIONS],
  );
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function median(times: number[]): number {
  return Math.round(
    at(
      times.toSorted((a, b) => a - b),
      times.length >> 1,
    ),
  );
}

/** By the page's own clock, from the start of its navigation to the frame after the selector matches. */
async function whenShown(page: Page, selector: string): Promise<number> {
  const shown = await page.waitForFunction((wanted) => document.querySelector(wanted) && performance.now(), selector);
  return Number(await shown.jsonValue());
}

/** From an action in the page to the end of the next frame. */
function untilPainted(page: Page, action: string): Promise<number> {
  return page.evaluate(`(async () => {
    const start = performance.now();
    ${action};
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return performance.now() - start;
  })()`);
}

async function readEveryTrial(api: Client, id: string): Promise<void> {
  let pageToken: string | undefined;
  do pageToken = (await api.listTrials({ id, pageSize: 1000, pageToken })).nextPageToken;
  while (pageToken);
}

async function measure(api: Client, url: string, ids: string[]): Promise<object[]> {
  const browser = await launchBrowser();
  const { page, faults } = await openPage(browser, url, { viewport: { width: 1280, height: 800 } });
  const rows: object[] = [];
  for (const [index, id] of ids.entries()) {
    const items = at(ITEMS, index);
    const times = { first: [] as number[], all: [] as number[], filter: [] as number[], scroll: [] as number[] };
    for (const _ of range(OPENINGS)) {
      await page.goto("about:blank");
      await page.goto(`/#/evaluations/${id}/items`, { waitUntil: "commit" });
      times.first.push(await whenShown(page, ".grid td"));
      times.all.push(await whenShown(page, `[aria-rowcount="${items + 1}"]`));
    }
    for (const turn of range(SCROLLS)) {
      const jump = `const grid = document.querySelector(".grid"); grid.scrollTop = grid.scrollHeight * ${(turn + 1) / SCROLLS}`;
      times.scroll.push(await untilPainted(page, jump));
    }
    const rowsInPage = await page.locator(".grid tbody tr").count();
    for (const turn of range(6)) {
      times.filter.push(
        await untilPainted(page, `document.querySelectorAll(".chips button")[${1 - (turn % 2)}].click()`),
      );
    }
    const list = await timed(() => readEveryTrial(api, id));
    rows.push({
      trials: items * CONDITIONS,
      "first rows, ms": median(times.first),
      "all rows, ms": median(times.all),
      "filter, ms": median(times.filter),
      "scroll, ms": median(times.scroll),
      "rows in the page": rowsInPage,
      "trial list ÷ all rows": Number((list / median(times.all)).toFixed(1)),
    });
  }
  await browser.close();
  if (faults.length > 0) throw new Error(faults.join("\n"));
  return rows;
}

try {
  const ids = await withPlatform(evaluateSeeds);
  const db = await PGlite.create(join(dataDir, "database"));
  for (const [index, id] of ids.entries()) await grow(db, id, at(ITEMS, index));
  await db.close();
  console.table(await withPlatform((api, url) => measure(api, url, ids)));
  console.log(`${availableParallelism()} cores, at a load of ${at(loadavg(), 0).toFixed(1)}`);
} finally {
  await rm(folder, { recursive: true, force: true });
}
