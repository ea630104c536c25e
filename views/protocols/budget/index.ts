import type { FrameSource } from "../../../protos/types.ts";
import type { ProtocolView } from "../../model/protocol-view.ts";
import { confusedUnder } from "./confused-items.ts";

const SOURCES: FrameSource[] = ["raw", "cache"];

export const budgetView: ProtocolView = {
  question: "do more frames help?",
  source: "Stable Curves, Unstable Items (arXiv 2608.07014)",
  flags: [
    {
      flag: "--budgets <list>",
      description: "the conditions (default: text,16f,32f,64f)",
      takes: "texts",
      form: { field: "budgets", label: "Budgets", placeholder: "text, 16f, 32f, 64f" },
    },
    { flag: "--source <name>", description: "sample the video, or a copy at 1 fps (default: raw)", takes: SOURCES },
    {
      flag: "--repeat-control <budget>",
      description: "repeat this budget with shifted frames, to measure the noise",
      takes: "text",
    },
    { flag: "--frame-ceiling <n>", description: "leave out the budgets of more frames", takes: "count" },
  ],
  title: () => "Frame budget",
  basis: ({ budget }) => (budget?.source ? [`${budget.source} frames`] : []),
  describeSettings: ({ budgets = [] }) => `budgets ${budgets.join(", ")}`,
  drift: [
    {
      metric: "headroom",
      title: "Oracle headroom",
      unit: "Points",
      noise: "Noise floor: the repeat control's headroom",
    },
    { metric: "best_fixed", title: "Best fixed budget", unit: "%" },
    { metric: "confusion", title: "Confused items", unit: "% of items" },
    { metric: "oracle_vs_baseline", title: "The oracle against the baseline", unit: "Points", change: true },
  ],
  itemFilters: (conditions) => [
    { name: "confused", meaning: "Right at some cost, and wrong at a higher one", holds: confusedUnder(conditions) },
  ],
};
