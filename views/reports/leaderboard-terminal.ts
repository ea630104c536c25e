import type { Board, BoardRow } from "../../protos/types.ts";
import { painter, type ViewOptions } from "../terminal/style.ts";
import { layOut } from "../terminal/table.ts";
import { printable } from "../terminal/text.ts";
import { CALIBRATION_NOTE } from "./history-terminal.ts";
import { leaderboardOf, REASONS } from "./leaderboard-columns.ts";

export function renderLeaderboard(boards: Board[], { color }: ViewOptions): string {
  const paint = painter(color);
  const blocks = boards.map(({ dataset, label, settings, ranked, unranked }) => {
    const board = leaderboardOf(settings);
    const columns = Object.entries(board.columns);
    const header = ["#", "Checkpoint", ...columns.map(([name]) => name)];
    const rows = ranked.map((row) => [String(row.rank), nameOf(row), ...columns.map(([, cell]) => cell(row))]);
    return [
      paint("bold", printable(`${dataset} · ${label}`)),
      ...(rows.length > 0 ? layOut({ columns: header, rows, textColumns: 2 + board.textColumns }, paint) : []),
      ...unranked.map((row) =>
        printable(`Not ranked: ${nameOf(row)} (${REASONS[row.unrankedReason ?? "no-figure"]}).`),
      ),
    ];
  });
  const rows = boards.flatMap(({ ranked, unranked }) => [...ranked, ...unranked]);
  const notes = [
    ...new Set(boards.flatMap(({ settings, ranked }) => (ranked.length > 0 && leaderboardOf(settings).note) || [])),
    ...(rows.some(({ calibration }) => calibration) ? [CALIBRATION_NOTE] : []),
  ];
  return `${[...blocks, notes].flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n")}\n`;
}

function nameOf({ model, checkpoint, calibration }: BoardRow): string {
  return `${model} @ ${checkpoint}${calibration ? " *" : ""}`;
}
