import type { Board, BoardRow, CheckpointName, Report, Settings, UnrankedReason } from "../../protos/types.ts";
import { digestOf } from "../base/digest.ts";
import { labelOf } from "../base/wording.ts";
import { DEFAULT_PROTOCOL, protocolNamed } from "../protocols/index.ts";
import { metricsOf } from "../protocols/metrics.ts";
import { resolveSettings } from "../protocols/settings.ts";

export type Entrant = Pick<BoardRow, "model" | "checkpoint" | "evaluation"> & { report: Report };

const LONGEST_VALUE = 40;

/** Rows that tie share a rank, and keep the order that they came in. */
export function rankEntrants(entrants: Entrant[]): Pick<Board, "ranked" | "unranked"> {
  const entries = entrants.map((entrant) => ({ row: rowOf(entrant), cost: costOf(entrant.report) }));
  const ranked = entries.filter(({ row }) => !row.unrankedReason).sort((a, b) => a.cost - b.cost);
  return {
    ranked: ranked.map(({ row, cost }) => ({ rank: 1 + ranked.findIndex((other) => other.cost === cost), ...row })),
    unranked: entries.map(({ row }) => row).filter(({ unrankedReason }) => unrankedReason),
  };
}

/** Lower is better. NaN where there is nothing to rank by. */
function costOf(report: Report): number {
  const metric = metricsOf(report.protocol).find(({ leaderboard }) => leaderboard === "ranks");
  const value = metric?.read?.(report)[0]?.value ?? Number.NaN;
  return metric?.better === "lower" ? value : -value;
}

function rowOf({ report, ...names }: Entrant): BoardRow {
  const { items, provenance, complete, stoppedEarly } = report;
  const protocol = protocolNamed(report.protocol);
  const shown = metricsOf(protocol.name).filter(({ leaderboard }) => leaderboard);
  const values = Object.fromEntries(shown.map(({ key, read }) => [key, read?.(report)[0]?.value]));
  const reasons: [UnrankedReason, boolean][] = [
    ["incomplete", !complete || stoppedEarly],
    ["uninformative", protocol.validity(() => report) !== undefined],
    ["no-figure", Number.isNaN(costOf(report))],
  ];
  return {
    ...names,
    calibration: provenance.calibration,
    items,
    [protocol.name]: { ...values, ...protocol.leaderboardFacts?.(report) },
    unrankedReason: reasons.find(([, applies]) => applies)?.[0],
  };
}

/** The protocol, and the settings that are not its defaults. */
export function describeSettings(settings: Settings): string {
  const { protocol = DEFAULT_PROTOCOL, metric, judge, captioner } = settings;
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
