// Other tools' replies are read by our rules, so that a budget means the same wherever it was run.
import type { Warning } from "../../../protos/types.ts";
import { range } from "../../base/collections.ts";
import { counted, quote, someOf } from "../../base/wording.ts";
import { readOutcome } from "../../scoring/answers/outcome.ts";
import type { ReadTrial } from "./set.ts";

/** Whether the other tool marked the reply as correct. No real header can have this name. */
export const THEIR_VERDICT = "their verdict";

/** The recipe of the benchmark that the other tool ran. */
export const RECIPE = "their recipe";

export const ONLY_CHOICES = "Only multiple choice is read from this tool's results: add --where kind=multiple-choice.";

/** Few benchmarks have more options. A reply that is just a later letter, or declares one, shows that this has. */
const LIKELY_OPTIONS = 8;
const LATER_LETTER = /(?:^|[Aa]nswer(?: is)?:? )\(?([I-N])(?:[.):]|$)/;

/** Our table's cells for a reply that was received. If the file has no options, only a letter counts as an answer. */
export function replyCells(text: string, truth: string, known: string[]): Record<string, unknown> {
  const count = Math.max(
    LIKELY_OPTIONS,
    ...[truth, LATER_LETTER.exec(text)?.[1] ?? "A"].map((letter) => letter.charCodeAt(0) - 64),
  );
  const options = known.length > 0 ? known : range(count).map((index) => `unrecorded${index}`);
  return { response: text, ...readOutcome({ text, finish: "stop" }, { options, truth }) };
}

export function failureCells(text: string | undefined): Record<string, unknown> {
  return { outcome: "failed", failure: text || "The file records that no reply came." };
}

export function rereadWarnings(trials: ReadTrial[]): Warning[] {
  const differing = trials.filter(
    ({ row, result: { outcome } }) => outcome !== "failed" && row.cells.get(THEIR_VERDICT) === (outcome !== "correct"),
  );
  if (differing.length === 0) return [];
  const count = (mark: boolean): number => differing.filter(({ row }) => row.cells.get(THEIR_VERDICT) === mark).length;
  const named = someOf(differing.map(({ result }) => `${quote(result.item)} at ${result.condition}`));
  const message = `The tool that wrote these results scored ${counted(differing.length, "reply", "replies")} otherwise than framegauge does: ${named}. It marks ${count(true)} of them right, and ${count(false)} wrong.`;
  return [{ reason: "REPLIES_READ_DIFFERENTLY", message }];
}
