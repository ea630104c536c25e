import { Command, Option } from "commander";
import { FramegaugeError } from "../../core/base/errors.ts";
import type { ReportInput } from "../../core/protocols/common/protocol.ts";
import type { MatchedGrid, Recipe, Report } from "../../protos/types.ts";
import { viewOptionsOf } from "../../views/terminal/style.ts";
import { list, words } from "../evaluation/settings-flags.ts";
import { EXIT } from "../exit-codes.ts";
import { suffixed, writeOutput } from "../files/output-files.ts";
import { labelsFlag, maxLossFlag, subsetFlag } from "../flags/flags.ts";
import { addPair } from "../flags/option-parsers.ts";
import { printJson, printWarnings } from "../terminal/messages.ts";
import type { BudgetOptions } from "./stored-budgets.ts";

interface AnalyzeOptions extends BudgetOptions {
  where?: Record<string, string>;
  skipBadRows?: boolean;
  answers?: string;
  recipe?: Recipe;
  json?: boolean;
  html?: string;
  exportSubset?: string;
}

export function analyzeCommand(): Command {
  return new Command("analyze")
    .description("turn stored results into reports, with no model and no server")
    .argument(
      "<[condition=]path...>",
      "a results file or folder of framegauge, lmms-eval, VLMEvalKit or others. For lmms-eval, put the frame count first: 8f=PATH",
    )
    .option("--where <column=value>", "keep only the rows with this value; repeat it for more columns", addPair)
    .option("--skip-bad-rows", "go on without the unusable rows, and name each")
    .option("--answers <dataset>", "the right answers, for a table that holds only the choices")
    .addOption(
      new Option("--recipe <name>", "also give this benchmark's own figure (default: by the file's name)").choices(
        words("Recipe"),
      ),
    )
    .option("--json", 'print {"reports":[…]} on stdout')
    .option("--html <file>", "also write each report as a page; several are numbered")
    .addOption(subsetFlag())
    .optionsGroup("For frame budgets:")
    .option("--budgets <list>", "the grid, such as text,16f,32f,64f (default: every plain condition)", list)
    .addOption(maxLossFlag())
    .addOption(labelsFlag())
    .action(analyze);
}

async function analyze(targets: string[], options: AnalyzeOptions): Promise<void> {
  const { where = {}, json, html, exportLabels, skipBadRows, recipe } = options;
  const { readAnswers, readResultSources } = await import("../files/result-files.ts");
  const { readResults } = await import("../../core/formats/results.ts");
  const { buildReport } = await import("../../core/protocols/report.ts");
  const { matchGrids } = await import("../../core/protocols/budget/matched-grid.ts");
  const { applyBudgetOptions, isBudgetInput, writeLabels } = await import("./stored-budgets.ts");
  const sources = await readResultSources(targets);
  const answers = options.answers === undefined ? undefined : await readAnswers(options.answers);
  const sets = await readResults(sources, where, { skipBadRows, answers });
  const { inputs, budgets, warnings } = applyBudgetOptions(
    sets.map((set) => ({ ...set, ...(recipe && { recipe }) })),
    options,
  );
  const reports = inputs.map(buildReport);
  const matched = matchGrids(inputs.filter(isBudgetInput), budgets);
  if (json) {
    printJson({ reports, ...(matched.grids.length > 0 && { matchedGrids: matched.grids }) });
    printWarnings([...reports, ...matched.grids].flatMap((part) => part.warnings));
  } else {
    await printViews(reports, matched.grids);
  }
  printWarnings([...warnings, ...matched.warnings]);
  const files = sources.flatMap((source) => source.files.map(({ name }) => name));
  if (html !== undefined) await writePages(reports, matched.grids, html, files);
  if (exportLabels !== undefined) await writeLabels(inputs.filter(isBudgetInput), exportLabels, files);
  if (options.exportSubset !== undefined) await writeSubset(inputs, options.exportSubset, files);
  if (reports.some(({ outcomes }) => outcomes.failed > 0)) process.exitCode = EXIT.failedTrials;
}

async function writeSubset([input, ...others]: ReportInput[], file: string, inputs: string[]): Promise<void> {
  if (input?.kind !== "trials" || others.length > 0) {
    throw new FramegaugeError(
      "invalid",
      "USAGE",
      "--export-subset needs the trials of one model. Choose them with --where.",
    );
  }
  const { subsetTable } = await import("../../core/formats/subset-table.ts");
  const { writeTable } = await import("../../core/formats/table-writer.ts");
  await writeOutput(file, await writeTable(subsetTable(input), "jsonl"), inputs);
}

async function printViews(reports: Report[], grids: MatchedGrid[]): Promise<void> {
  const { renderReport } = await import("../../views/reports/report-terminal.ts");
  const { renderMatchedGrid } = await import("../../views/protocols/budget/terminal.ts");
  const options = viewOptionsOf(process.stdout);
  for (const [index, part] of [...reports, ...grids].entries()) {
    const view = "overlaps" in part ? renderMatchedGrid(part, options) : renderReport(part, options);
    process.stdout.write((index > 0 ? "\n" : "") + view);
    printWarnings(part.warnings);
  }
}

async function writePages(reports: Report[], grids: MatchedGrid[], file: string, inputs: string[]): Promise<void> {
  const { renderReportPage } = await import("../../views/reports/report-page.tsx");
  const { renderMatchedGridPage } = await import("../../views/protocols/budget/matched-grid-page.tsx");
  for (const [index, report] of reports.entries()) {
    await writeOutput(reports.length > 1 ? suffixed(file, `${index + 1}`) : file, renderReportPage(report), inputs);
  }
  for (const [index, grid] of grids.entries()) {
    const suffix = grids.length > 1 ? `matched-${index + 1}` : "matched";
    await writeOutput(suffixed(file, suffix), renderMatchedGridPage(grid), inputs);
  }
}
