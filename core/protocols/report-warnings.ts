// The warnings that a report of any protocol may have.
import type { OutcomeCounts, Warning } from "../../protos/types.ts";
import { groupBy } from "../base/collections.ts";
import { counted } from "../base/wording.ts";
import { totalOutcomes } from "../evaluation/results.ts";
import type { Tally } from "../evaluation/tally.ts";
import { sum } from "../statistics/summary.ts";

/** At or above this share, replies without an answer can move the metrics as much as a real bias does. */
const NOTABLE_UNANSWERED_SHARE = 0.05;

const FAILURES_SHOWN = 3;

const FAILURE_LENGTH = 300;

/** A table without clips names each clip after its item. */
export function clipWarnings({ items }: Tally): Warning[] {
  if (!items.every(([first]) => first?.clip === first?.item)) return [];
  const message =
    "The results name no clips, so each item is taken to have its own. If some share one, the p-values are too small " +
    "and the intervals too narrow: add a clip column.";
  return [{ reason: "CLIPS_UNKNOWN", message }];
}

export function gapWarnings({ tasks, failures, missingTrials, itemsLeftOut }: Tally): Warning[] {
  const warnings: Warning[] = [];
  const consequence =
    itemsLeftOut === 0 ? "" : ` In all, ${counted(itemsLeftOut, "item is", "items are")} left out of every condition.`;
  if (failures.length > 0) {
    const message = `${counted(failures.length, "trial")} failed: ${commonest(failures)}.${consequence}`;
    warnings.push({ reason: "TRIALS_FAILED", message });
  }
  if (missingTrials > 0) {
    const message = `${counted(missingTrials, "trial has", "trials have")} no result.${consequence}`;
    warnings.push({ reason: "TRIALS_MISSING", message });
  }
  if (tasks.length === 0) {
    const message = "No item has a result under every condition, so there are no figures.";
    warnings.push({ reason: "NO_USABLE_ITEMS", message });
  }
  return warnings;
}

function commonest(failures: string[]): string {
  const shortened = failures.map((text) => (text.length > FAILURE_LENGTH ? `${text.slice(0, FAILURE_LENGTH)}…` : text));
  const shown = [...groupBy(shortened.sort(), (message) => message)]
    .map(([message, group]) => ({ message, count: group.length }))
    .sort((a, b) => b.count - a.count)
    .slice(0, FAILURES_SHOWN);
  const others = failures.length - sum(shown.map(({ count }) => count));
  const parts = shown.map(({ message, count }) => `${count} × "${message}"`);
  return [...parts, ...(others > 0 ? [`${others} for other reasons`] : [])].join(", ");
}

export function answerWarnings(outcomes: OutcomeCounts): Warning[] {
  const { unparsed, truncated, refused, failed } = outcomes;
  const replies = totalOutcomes(outcomes) - failed;
  const unanswered = unparsed + truncated + refused;
  if (unanswered === 0 || unanswered / replies < NOTABLE_UNANSWERED_SHARE) return [];
  const kinds = Object.entries({ unparsed, truncated, refused }).filter(([, count]) => count > 0);
  const message =
    `No answer in ${unanswered} of ${counted(replies, "reply", "replies")} ` +
    `(${kinds.map(([kind, count]) => `${count} ${kind}`).join(", ")}); these count as not correct.` +
    (truncated > 0 ? " Raise --max-tokens so that the model can finish." : "");
  return [{ reason: "REPLIES_WITHOUT_ANSWER", message }];
}
