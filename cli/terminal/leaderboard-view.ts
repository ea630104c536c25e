import { VERDICT_NAMES } from "../../core/position/evidence/presentation.ts";
import { formatScore } from "../../core/wording.ts";
import type { Board, BoardRow, Protocol, UnrankedReason } from "../../protos/types.ts";
import { CALIBRATION_NOTE } from "./history-view.ts";
import { painter, type ViewOptions } from "./style.ts";
import { layOut } from "./table.ts";
import { printable } from "./text.ts";

const REASONS: Record<UnrankedReason, string> = {
  incomplete: "incomplete",
  uninformative: "uninformative",
  "no-figure": "it has no figure to rank by",
};

const score = (value: number | undefined): string => formatScore(value, 1);

const COLUMNS: Record<Protocol, Record<string, (row: BoardRow) => string>> = {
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

const NOISE_NOTE = "Lower CM is better. Noise alone stays under the figure in brackets 19 times in 20.";

export function renderLeaderboard(boards: Board[], { color }: ViewOptions): string {
  const paint = painter(color);
  const blocks = boards.map(({ dataset, label, settings: { protocol = "position" }, ranked, unranked }) => {
    const columns = Object.entries(COLUMNS[protocol]);
    const header = ["#", "Checkpoint", ...columns.map(([name]) => name)];
    const rows = ranked.map((row) => [String(row.rank), nameOf(row), ...columns.map(([, cell]) => cell(row))]);
    return [
      paint("bold", printable(`${dataset} · ${label}`)),
      ...(rows.length > 0
        ? layOut({ rows: [header, ...rows], textColumns: protocol === "position" ? 3 : 2 }, paint)
        : []),
      ...unranked.map((row) =>
        printable(`Not ranked: ${nameOf(row)} (${REASONS[row.unrankedReason ?? "no-figure"]}).`),
      ),
    ];
  });
  const rows = boards.flatMap(({ ranked, unranked }) => [...ranked, ...unranked]);
  const notes = [
    ...(rows.some(({ rank, position }) => rank && position) ? [NOISE_NOTE] : []),
    ...(rows.some(({ calibration }) => calibration) ? [CALIBRATION_NOTE] : []),
  ];
  return `${[...blocks, notes].flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n")}\n`;
}

function nameOf({ model, checkpoint, calibration }: BoardRow): string {
  return `${model} @ ${checkpoint}${calibration ? " *" : ""}`;
}
