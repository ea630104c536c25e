import wrapAnsi from "wrap-ansi";
import { at } from "../../../core/base/collections.ts";
import { CALIBRATION_NOTICE, counted, formatPValue, formatScore, subjectOf } from "../../../core/base/wording.ts";
import { habitName } from "../../../core/studies/probes/validation-verdict.ts";
import type { Leaks, LeakVerdict, TaskValidation, Validation } from "../../../protos/types.ts";
import { withHeader } from "../../model/text-table.ts";
import { type Paint, painter, type ViewOptions } from "../../terminal/style.ts";
import { layOut } from "../../terminal/table.ts";
import { printable } from "../../terminal/text.ts";

const VERDICTS: Record<LeakVerdict, string> = {
  leaky: "Answers leak",
  "not-detected": "No leak detected",
  uninformative: "Uninformative",
};
const LEAKS_SHOWN = 20;

export function renderValidation(validation: Validation, { color, width }: ViewOptions): string {
  const { provenance, verdict, summary, overall, byTask, habits, leaks } = validation;
  const paint = painter(color);
  const budgets = overall.conditions.map(({ condition }) => condition);
  const gain = budgets.length > 2 ? [`${at(budgets, 1)} → ${budgets.at(-1)} (95%)`] : [];
  const tasks = [
    ["Task", "Items", "Chance", ...budgets, ...gain, "text vs chance"],
    ...[overall, ...byTask].map(taskRow),
  ];
  const habitRows = habits.map(({ habit, accuracy, pValue, leaky }) => [
    habitName(habit),
    formatScore(accuracy, 1),
    finding(pValue, leaky),
  ]);
  const blocks = [
    [
      paint("bold", printable(`Validation of ${provenance.dataset} with ${subjectOf(provenance)}`)),
      ...(provenance.calibration ? [paint("yellow", CALIBRATION_NOTICE)] : []),
    ],
    [`${paint("bold", `${VERDICTS[verdict]}.`)} ${printable(summary)}`],
    layOut(withHeader(tasks), paint),
    habits.length > 0 ? layOut(withHeader([["Without a model", "Accuracy", "vs chance"], ...habitRows]), paint) : [],
    leaks ? leakLines(leaks, paint) : [],
  ].filter(({ length }) => length > 0);
  return `${wrapAnsi(blocks.map((lines) => lines.join("\n")).join("\n\n"), width, { hard: true })}\n`;
}

function taskRow({
  task = "All",
  items,
  chanceAccuracy,
  conditions,
  gain,
  gainInterval,
  leaky,
}: TaskValidation): string[] {
  const interval = gainInterval ? ` (${formatScore(gainInterval.low, 0)} to ${formatScore(gainInterval.high, 0)})` : "";
  return [
    task,
    items.toLocaleString("en-US"),
    ...[chanceAccuracy, ...conditions.map(({ accuracy }) => accuracy)].map((score) => formatScore(score, 1)),
    ...(gain === undefined ? [] : [formatScore(gain, 1) + interval]),
    finding(at(conditions, 0).pValue, leaky),
  ];
}

function finding(pValue: number | undefined, leaky: boolean): string {
  return `${leaky ? "leaks, " : ""}${formatPValue(pValue)}`;
}

function leakLines({ items, judged, falseDiscoveryRate }: Leaks, paint: Paint): string[] {
  if (items.length === 0)
    return [`Of ${counted(judged, "item")}, none is answered so surely that luck can be ruled out.`];
  const rest = items.length - LEAKS_SHOWN;
  return [
    paint(
      "bold",
      `${counted(items.length, "item")} to review. Expect up to ${100 * falseDiscoveryRate}% of them to be luck.`,
    ),
    ...items
      .slice(0, LEAKS_SHOWN)
      .map(({ item, question, answer, confidence }) =>
        printable(`${item}: ${question} → ${answer} (${confidence.toFixed(2)})`),
      ),
    ...(rest > 0 ? [`… and ${rest} more, which --json lists.`] : []),
  ];
}
