import { CALIBRATION_NOTICE, subjectOf } from "../../core/base/wording.ts";
import { isShown } from "../../core/evaluation/results.ts";
import type { Report } from "../../protos/types.ts";
import { viewOf } from "../protocols/index.ts";
import { TERMINAL_VIEWS } from "../protocols/terminal.ts";
import { joinBlocks } from "../terminal/blocks.ts";
import { painter, type ViewOptions } from "../terminal/style.ts";
import { tableBlock } from "../terminal/table.ts";
import { printable } from "../terminal/text.ts";
import { BENCHMARK_NOTE, benchmarkTable } from "./benchmark-table.ts";
import { basisOf, gapOf, titleOf } from "./heading.ts";

const MIN_WIDTH = 40;

/** A report for the terminal, ending in a newline. Its warnings are left to `printWarnings`. */
export function renderReport(report: Report, options: ViewOptions): string {
  const width = Math.max(MIN_WIDTH, options.width);
  const paint = painter(options.color);
  const { provenance, protocol, outcomes, benchmark } = report;
  const verdict = viewOf(report).verdict?.(report);
  const gap = gapOf(report);
  const counts = Object.entries(outcomes)
    .filter(([outcome]) => isShown(outcome, outcomes))
    .map(([outcome, count]) => `${count.toLocaleString("en-US")} ${outcome}`);
  const heading = [
    paint("bold", `${titleOf(report)}: ${printable(subjectOf(provenance))}`),
    paint("dim", printable(basisOf(report))),
    ...(provenance.calibration ? [paint("yellow", CALIBRATION_NOTICE)] : []),
    ...(gap ? [paint("yellow", gap)] : []),
  ];
  const blocks = [
    heading,
    [`${verdict ? paint("bold", `${verdict.name}. `) : ""}${printable(report.summary)}`],
    ...TERMINAL_VIEWS[protocol](report, width, paint),
    ...(benchmark
      ? [[paint("bold", benchmark.title), ...tableBlock(benchmarkTable(benchmark), width, paint), BENCHMARK_NOTE]]
      : []),
    [`Trials: ${counts.join(", ")}`],
  ];
  return joinBlocks(blocks, width);
}
