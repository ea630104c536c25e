// The words in which the terminal and the web app both give a leaderboard.

import { formatScore } from "../../core/base/wording.ts";
import type { BoardRow, Protocol, UnrankedReason } from "../../protos/types.ts";
import { VERDICT_NAMES } from "../protocols/position/evidence-presentation.ts";

export const REASONS: Record<UnrankedReason, string> = {
  incomplete: "incomplete",
  uninformative: "uninformative",
  "no-figure": "it has no figure to rank by",
};

const score = (value: number | undefined): string => formatScore(value, 1);

export const COLUMNS: Record<Protocol, Record<string, (row: BoardRow) => string>> = {
  position: {
    Verdict: ({ position }) => (position ? VERDICT_NAMES[position.verdict] : "n/a"),
    CM: ({ position }) => score(position?.composite),
    S_meta: ({ position }) => score(position?.sMeta),
    P_mean: ({ position }) => score(position?.pMean),
    "P_ran (noise)": ({ position }) => `${score(position?.pRan)} (${score(position?.noiseFloor?.pRan.high)})`,
    "P_var (noise)": ({ position }) => `${score(position?.pVar)} (${score(position?.noiseFloor?.pVar.high)})`,
  },
  budget: {
    "Best fixed": ({ budget }) => score(budget?.bestFixed),
    Oracle: ({ budget }) => score(budget?.oracle),
    Headroom: ({ budget }) => score(budget?.headroom),
    Confusion: ({ budget }) => score(budget?.confusion),
  },
};

export const NOISE_NOTE = "Lower CM is better. Noise alone stays under the figure in brackets 19 times in 20.";
