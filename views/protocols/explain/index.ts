import { counted, formatScore } from "../../../core/base/wording.ts";
import type { ExplanationVerdict } from "../../../protos/types.ts";
import type { ProtocolView } from "../../model/protocol-view.ts";

const VERDICTS: Record<ExplanationVerdict, { name: string; kind: string }> = {
  explained: { name: "Explained", kind: "biased" },
  undecided: { name: "Undecided", kind: "insufficient-data" },
  "no-loss": { name: "No loss shown", kind: "not-detected" },
  uninformative: { name: "Uninformative", kind: "uninformative" },
  "insufficient-data": { name: "Too little data", kind: "insufficient-data" },
};

const whole = (value: number | undefined): string => value?.toLocaleString("en-US") ?? "n/a";

export const explainView: ProtocolView = {
  question: "why does it lose accuracy in context, and how much context can it use?",
  source: "framegauge itself, and have been checked by simulation only. The 85% rule is NoLiMa's (arXiv 2502.05167)",
  flags: [
    {
      flag: "--explain-items <n>",
      description: "take whole clips that hold this many items (default: 300)",
      takes: "count",
      form: { field: "explainItems", label: "Items", placeholder: "300" },
    },
    {
      flag: "--lengths <list>",
      description: "context lengths to try, in segments (default: 3,5,10,20)",
      takes: "counts",
    },
  ],
  title: () => "Explanation",
  basis: ({ provenance: { settings } }) => (settings?.positions ? [counted(settings.positions, "position")] : []),
  verdict: ({ explain }) => explain && VERDICTS[explain.verdict],
  describeSettings: ({ context, positions = 0 }) => `explanation of ${context}, ${counted(positions, "position")}`,
  drift: [
    { metric: "effective_context_segments", title: "Effective context", unit: "Segments" },
    { metric: "loss", title: "Loss at the weak positions", unit: "Points" },
  ],
  leaderboard: {
    columns: {
      "Effective context": ({ explain }) => whole(explain?.effectiveContext),
      Frames: ({ explain }) => whole(explain?.effectiveFrames),
      Tokens: ({ explain }) => whole(explain?.effectiveTokens),
      Loss: ({ explain }) => formatScore(explain?.loss, 1),
    },
    textColumns: 0,
    note: "The effective context is in segments. Longer is better.",
  },
};
