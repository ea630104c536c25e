import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { createProgram } from "../../cli/program.ts";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { leavesOf } from "../../scripts/docs/commands.ts";
import { referencePages } from "../../scripts/docs/references.ts";
import { pythonSources } from "../../scripts/python/generate.ts";

const read = (path) => readFileSync(join(PACKAGE_ROOT, path), "utf8");
const filesIn = (folder, ending) =>
  readdirSync(join(PACKAGE_ROOT, folder), { recursive: true })
    .filter((name) => ending.test(name))
    .map((name) => join(folder, name));
const prose = (page) => read(page).replace(/^```[\s\S]*?^```$/gm, "");

const MANUAL = filesIn("docs", /\.md$/);
const PAGES = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", ...MANUAL, ...filesIn("examples", /\.md$/)];
const SOURCES = ["bench", "calibration", "cli", "client", "core", "deploy", "k8s", "platform", "services", "web"];

function linksOf(page) {
  return [...prose(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) =>
    link.startsWith("#") ? page + link : join(dirname(page), link),
  );
}

const anchors = {};

/** As GitHub makes them of headings. */
function anchorsOf(page) {
  anchors[page] ??= [...prose(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return anchors[page];
}

function resolves(link) {
  const [path, anchor] = link.split("#");
  return existsSync(join(PACKAGE_ROOT, path)) && (anchor === undefined || anchorsOf(path).includes(anchor));
}

test("every link and anchor in the pages leads somewhere", () => {
  const links = PAGES.flatMap((page) => linksOf(page).map((link) => ({ page, link })));
  expect(links.length).toBeGreaterThan(200);
  expect(links.filter(({ link }) => !resolves(link))).toEqual([]);
});

test("so does every mention of a page in the source and the alert rules", () => {
  const files = ["Makefile", "biome.json", ...SOURCES.flatMap((folder) => filesIn(folder, /\.(tsx?|yaml)$/))];
  const mentions = files.flatMap((file) =>
    (read(file).match(/\bdocs\/[\w/-]+\.md(#[\w-]+)?/g) ?? []).map((link) => ({ file, link })),
  );
  expect(mentions.length).toBeGreaterThan(10);
  expect(mentions.filter(({ link }) => !resolves(link))).toEqual([]);
});

test("the README leads to every page of the manual", () => {
  const linked = linksOf("README.md");
  expect(MANUAL.filter((page) => !linked.includes(page))).toEqual([]);
});

test("the examples use only commands and flags that exist", async () => {
  const commands = leavesOf(await createProgram()).map(([name, { options }]) => ({
    name,
    flags: options.map(({ long }) => long),
  }));
  const examples = PAGES.flatMap((page) => [
    ...read(page)
      .replaceAll("\\\n", " ")
      .replace(/^framegauge sweep (?=\S+\.yaml)/gm, "framegauge sweep run ")
      .matchAll(/^```(?:sh|console)\n([\s\S]*?)^```$/gm),
  ]).flatMap(([, block]) => [...block.matchAll(/^(?:\$ |npx )?framegauge ([^#\n]+)/gm)].map(([, line]) => line));
  expect(examples.length).toBeGreaterThan(40);
  const wrong = examples.filter((line) => {
    const command = commands.find(({ name }) => `${line} `.startsWith(`${name} `));
    return !command || (line.match(/(?<= )--[a-z-]+/g) ?? []).some((flag) => !command.flags.includes(flag));
  });
  expect(wrong).toEqual([]);
});

test("the references are current: `make generate` writes them", async () => {
  const pages = await referencePages();
  expect(Object.keys(pages)).toEqual(filesIn("docs/reference", /./).sort());
  for (const [path, text] of Object.entries(pages)) expect(read(path) === text, path).toBe(true);
});

test("the Python package's types and methods are current: `make generate` writes them", () => {
  for (const [path, source] of Object.entries(pythonSources())) expect(read(path), path).toBe(source);
  expect(read("python/pyproject.toml")).toContain(`version = "${JSON.parse(read("package.json")).version}"`);
});
