// The wording of a leaderboard, shared by the terminal and the web app.

import { formatScore } from "../../core/base/wording.ts";
import { metricsOf } from "../../core/protocols/metrics.ts";
import type { BoardRow, Settings, UnrankedReason } from "../../protos/types.ts";
import { viewOf } from "../protocols/index.ts";

type Columns = Record<string, (row: BoardRow) => string>;

export const REASONS: Record<UnrankedReason, string> = {
  incomplete: "incomplete",
  uninformative: "uninformative",
  "no-figure": "it has no figure to rank by",
};

export function leaderboardOf(settings: Settings): { columns: Columns; textColumns: number; note?: string } {
  const { leaderboard } = viewOf(settings);
  const { protocol } = settings;
  if (leaderboard || !protocol) return leaderboard ?? { columns: {}, textColumns: 0 };
  const shown = metricsOf(protocol).filter((metric) => metric.leaderboard);
  const cellOf = (key: string) => (row: BoardRow) =>
    formatScore((row[protocol] as Record<string, number | undefined> | undefined)?.[key], 1);
  return { columns: Object.fromEntries(shown.map(({ label, key }) => [label, cellOf(key)])), textColumns: 0 };
}
