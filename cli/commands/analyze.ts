import { extname } from "node:path";
import { Command } from "commander";
import type { ResultSource } from "../../core/formats/results.ts";
import type { Report } from "../../protos/types.ts";
import { EXIT } from "../exit-codes.ts";
import { addPair } from "../option-parsers.ts";
import { writeOutput } from "../output-files.ts";
import { printJson, printWarnings } from "../terminal/messages.ts";
import { viewOptionsOf } from "../terminal/style.ts";

interface AnalyzeOptions {
  where?: Record<string, string>;
  json?: boolean;
  html?: string;
}

export function analyzeCommand(): Command {
  return new Command("analyze")
    .description("turn stored results into reports, with no model and no server")
    .argument("<[condition=]path...>", "a results table, or a folder of Video-LevelGauge's results")
    .option("--where <column=value>", "keep only the rows with this value; repeat it for more columns", addPair)
    .option("--json", 'print {"reports":[…]} on stdout')
    .option("--html <file>", "also write each report as a page; several are numbered")
    .action(analyze);
}

async function analyze(targets: string[], { where = {}, json, html }: AnalyzeOptions): Promise<void> {
  const { readResultSources } = await import("../result-files.ts");
  const { readResults } = await import("../../core/formats/results.ts");
  const { buildReport } = await import("../../core/report.ts");
  const sources = await readResultSources(targets);
  const reports = (await readResults(sources, where)).map(buildReport);
  if (json) {
    printJson({ reports });
    printWarnings(reports.flatMap(({ warnings }) => warnings));
  } else {
    await printViews(reports);
  }
  if (html !== undefined) await writePages(reports, html, sources);
  if (reports.some(({ outcomes }) => outcomes.failed > 0)) process.exitCode = EXIT.failedTrials;
}

async function printViews(reports: Report[]): Promise<void> {
  const { renderReport } = await import("../terminal/report-view.ts");
  for (const [index, report] of reports.entries()) {
    process.stdout.write((index > 0 ? "\n" : "") + renderReport(report, viewOptionsOf(process.stdout)));
    printWarnings(report.warnings);
  }
}

async function writePages(reports: Report[], file: string, sources: ResultSource[]): Promise<void> {
  const { renderReportPage } = await import("../../services/reporting/pages/report-page.tsx");
  const inputs = sources.flatMap(({ files }) => files.map(({ name }) => name));
  for (const [index, report] of reports.entries()) {
    await writeOutput(reports.length > 1 ? numbered(file, index + 1) : file, renderReportPage(report), inputs);
  }
}

function numbered(file: string, number: number): string {
  const extension = extname(file);
  return `${file.slice(0, file.length - extension.length)}-${number}${extension}`;
}
