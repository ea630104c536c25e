import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, chromium, type Page } from "playwright-core";

const NAMES = ["chromium", "google-chrome"];
/** Playwright turns off the browser's background networking itself. */
const FLAGS = ["--disable-gpu", "--disable-quic"];
/** It only ends a hung test. */
const DEADLINE_MS = 120_000;

export function launchBrowser() {
  const paths = NAMES.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)));
  const executablePath = paths.find(isExecutable);
  if (!executablePath)
    throw new Error(`Neither ${NAMES.join(" nor ")} is on PATH. \`make browser\` installs Chromium.`);
  return chromium.launch({ executablePath, args: FLAGS });
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** A page in a profile of its own. `faults` gathers console errors, exceptions and requests to any other server. */
export async function openPage(browser: Browser, url: string, options = {}) {
  const page = await (await browser.newContext({ baseURL: url, locale: "en-US", ...options })).newPage();
  page.setDefaultTimeout(DEADLINE_MS);
  const faults: string[] = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("request", (request) => new URL(request.url()).origin !== url && faults.push(request.url()));
  return { page, faults };
}

/** What axe finds serious or critical in the page as it stands. */
export async function seriousFindings(page: Page): Promise<string[]> {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    "axe.run({ resultTypes: ['violations'], preload: false })",
  );
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`),
    );
}

/** Keeps these requests waiting until they are released. `fail` releases them, but answers the first few with 503. */
export async function holdRequests(page: Page, url: string) {
  let open!: (failures: number) => void;
  const opened = new Promise<number>((resolve) => {
    open = resolve;
  });
  let seen = 0;
  await page.route(url, async (route) => {
    const place = seen++;
    if (place >= (await opened)) return route.continue();
    return route.fulfill({ status: 503, json: { reason: "UNAVAILABLE", detail: "The server is busy." } });
  });
  return { fail: open, release: () => open(0) };
}
