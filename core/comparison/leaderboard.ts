import type { Board, BoardRow, CheckpointName, Report, Settings, UnrankedReason } from "../../protos/types.ts";
import { digestOf } from "../base/digest.ts";
import { labelOf } from "../base/wording.ts";
import { resolveSettings } from "../protocols/settings.ts";

export type Entrant = Pick<BoardRow, "model" | "checkpoint" | "evaluation"> & { report: Report };

const LONGEST_VALUE = 40;

/** Rows that tie share a rank, and keep the order that they came in. */
export function rankEntrants(entrants: Entrant[]): Pick<Board, "ranked" | "unranked"> {
  const rows = entrants.map(rowOf);
  const ranked = rows.filter(({ unrankedReason }) => !unrankedReason).sort((a, b) => costOf(a) - costOf(b));
  return {
    ranked: ranked.map((row) => ({ rank: 1 + ranked.findIndex((other) => costOf(other) === costOf(row)), ...row })),
    unranked: rows.filter(({ unrankedReason }) => unrankedReason),
  };
}

/** Lower is better. NaN where there is nothing to rank by. */
function costOf({ position, budget }: BoardRow): number {
  return position?.composite ?? -(budget?.bestFixed ?? Number.NaN);
}

function rowOf({ report, ...names }: Entrant): BoardRow {
  const { position, budget, items, provenance, complete, stoppedEarly } = report;
  const row: BoardRow = { ...names, calibration: provenance.calibration, items };
  if (position) {
    const { composite, sMeta, pMean, pRan, pVar, pattern } = position;
    const { verdict, pValue, noiseFloor } = position.evidence;
    row.position = { composite, sMeta, pMean, pRan, pVar, pattern, verdict, pValue, noiseFloor };
  }
  if (budget) {
    const { bestFixed, oracle, headroom, confusion } = budget;
    row.budget = { bestFixed, oracle, headroom, confusion };
  }
  const obstacles: [UnrankedReason, boolean | undefined][] = [
    ["incomplete", !complete || stoppedEarly],
    ["uninformative", position?.evidence.verdict === "uninformative" || budget?.uninformative],
    ["no-figure", Number.isNaN(costOf(row))],
  ];
  return { ...row, unrankedReason: obstacles.find(([, stands]) => stands)?.[0] };
}

/** The protocol, and the settings that are not its defaults. */
export function describeSettings(settings: Settings): string {
  const { protocol = "position", metric, judge, captioner } = settings;
  const unset = { metric: undefined, judge: undefined, captioner: undefined };
  const defaults: Record<string, unknown> = { ...resolveSettings({ protocol, metric, judge, captioner }), ...unset };
  const changed = Object.entries(settings)
    .filter(([name, value]) => digestOf([value]) !== digestOf([defaults[name]]))
    .map(([name, value]) => {
      if (name === "judge" || name === "captioner") return `${name} ${labelOf(value as CheckpointName)}`;
      const text = typeof value === "object" && !Array.isArray(value) ? JSON.stringify(value) : String(value);
      return `${name} ${text.length > LONGEST_VALUE ? `#${digestOf(value).slice(0, 6)}` : text}`;
    });
  return [protocol, ...changed].join(" · ");
}
