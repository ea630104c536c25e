import { mkdir, realpath, writeFile } from "node:fs/promises";
import { dirname, extname } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { FramegaugeError, messageOf } from "../../core/errors.ts";
import type { ResultSource } from "../../core/formats/results.ts";
import { buildReport } from "../../core/report.ts";
import type { Report } from "../../protos/types.ts";
import { EXIT } from "../exit-codes.ts";
import { printWarnings } from "../terminal/messages.ts";
import { viewOptionsOf } from "../terminal/style.ts";
import { printable } from "../terminal/text.ts";

interface AnalyzeOptions {
  where?: Record<string, string>;
  json?: boolean;
  html?: string;
}

export function analyzeCommand(): Command {
  return new Command("analyze")
    .description("turn stored results into reports, with no model and no server")
    .argument("<[condition=]path...>", "a results table, or a folder of Video-LevelGauge's results")
    .option("--where <column=value>", "keep only the rows with this value; repeat it for more columns", addFilter)
    .option("--json", 'print {"reports":[…]} on stdout')
    .option("--html <file>", "also write each report as a page; several are numbered")
    .action(analyze);
}

async function analyze(targets: string[], { where = {}, json, html }: AnalyzeOptions): Promise<void> {
  const { readResultSources } = await import("../result-files.ts");
  const { readResults } = await import("../../core/formats/results.ts");
  const sources = await readResultSources(targets);
  const reports = (await readResults(sources, where)).map(buildReport);
  if (json) printJson(reports);
  else await printViews(reports);
  if (html !== undefined) await writePages(reports, html, sources);
  if (reports.some(({ outcomes }) => outcomes.failed > 0)) process.exitCode = EXIT.failedTrials;
}

function addFilter(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, column, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (column === undefined || value === undefined) throw new InvalidArgumentError("Give COLUMN=VALUE.");
  if (Object.hasOwn(earlier, column)) throw new InvalidArgumentError("Give each column once.");
  return { ...earlier, [column]: value };
}

function printJson(reports: Report[]): void {
  process.stdout.write(`${JSON.stringify({ reports }, null, 2)}\n`);
  printWarnings(reports.flatMap(({ warnings }) => warnings));
}

async function printViews(reports: Report[]): Promise<void> {
  const { renderReport } = await import("../terminal/report-view.ts");
  for (const [index, report] of reports.entries()) {
    process.stdout.write((index > 0 ? "\n" : "") + renderReport(report, viewOptionsOf(process.stdout)));
    printWarnings(report.warnings);
  }
}

async function writePages(reports: Report[], file: string, sources: ResultSource[]): Promise<void> {
  const { renderReportPage } = await import("../../services/reporting/pages/report-page.ts");
  const resolved = (path: string): Promise<string> => realpath(path).catch(() => path);
  const inputs = await Promise.all(sources.flatMap(({ files }) => files.map(({ name }) => resolved(name))));
  for (const [index, report] of reports.entries()) {
    const path = reports.length > 1 ? numbered(file, index + 1) : file;
    if (inputs.includes(await resolved(path))) throw unwritable(path, "it holds the results.");
    const page = renderReportPage(report);
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, page);
    } catch (error) {
      throw unwritable(path, messageOf(error));
    }
    process.stderr.write(`Wrote ${printable(path)}\n`);
  }
}

function numbered(file: string, number: number): string {
  const extension = extname(file);
  return `${file.slice(0, file.length - extension.length)}-${number}${extension}`;
}

function unwritable(path: string, why: string): FramegaugeError {
  return new FramegaugeError("invalid", "PAGE_UNWRITABLE", `The page cannot be written to "${path}": ${why}`);
}
