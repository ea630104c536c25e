import type { VNode } from "preact";
import { formatScore } from "../../core/base/wording.ts";
import type { Outcome } from "../../protos/types.ts";

/** Each outcome has a sign as well as a colour. */
const SIGNS: Record<Outcome, string> = {
  correct: "✓",
  wrong: "✕",
  scored: "%",
  unparsed: "?",
  truncated: "…",
  refused: "⊘",
  failed: "!",
};

interface MarkProps {
  outcome: Outcome | undefined;
  /** From 0 to 1, for an open-ended item. */
  score?: number | undefined;
}

export function Mark({ outcome, score }: MarkProps): VNode {
  const points = outcome === "scored" && score !== undefined ? formatScore(100 * score, 0) : undefined;
  return (
    <span
      class={`mark ${outcome ?? "absent"}`}
      style={points && { "--score": points }}
      role="img"
      aria-label={points ? `scored ${points}` : (outcome ?? "no outcome yet")}
    >
      {points ?? (outcome ? SIGNS[outcome] : "·")}
    </span>
  );
}
