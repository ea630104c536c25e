import { WAITING_FOR_REPLIES } from "../../../core/base/wording.ts";
import { totalOutcomes } from "../../../core/evaluation/results.ts";
import type { PeerName } from "../../../platform/config/service-names.ts";
import type { Blockers } from "../../../platform/runtime/blockers.ts";
import type { EvaluationRow } from "../tables.ts";

const BUS_OBSTACLES: Record<Blockers["bus"], string[]> = {
  working: [],
  behind: ["the event bus to catch up"],
  down: ["the event bus, which is not taking events"],
};

export function isPaused({ state, pausedAtCap, capVersion }: EvaluationRow): boolean {
  return state === "running" && pausedAtCap === capVersion;
}

export function isLookDue({ state, look, outcomes }: Pick<EvaluationRow, "state" | "look" | "outcomes">): boolean {
  return state === "running" && look !== null && !look.judgements && totalOutcomes(outcomes) >= look.trials;
}

/** Describes what an evaluation without a report is waiting for: its blockers, or else its next step. */
export function waitingFor(row: EvaluationRow, { bus, databaseFull, parked, unreadyServices }: Blockers): string {
  if (databaseFull) return "room on the disk that holds the database, which is full";
  if (isPaused(row)) return `a spending cap above ${row.spendingCap}`;
  const { id, state, waits, built } = row;
  const needsReplies = state === "running" && totalOutcomes(row.outcomes) < row.trials;
  const needed: Record<PeerName, boolean> = {
    "context-builder": state === "running" && !built,
    "inference-gateway": needsReplies,
    scorer: true,
    reporting: false,
  };
  const stuck = parked.findLast(({ evaluation }) => evaluation === id);
  const obstacles = [
    ...(stuck ? [`an operator to replay parked event ${stuck.id}, which the ${stuck.service} could not handle`] : []),
    ...BUS_OBSTACLES[bus],
    ...unreadyServices.filter((service) => needed[service]).map((service) => `the ${service}, which is not ready`),
    ...(state === "running" ? Object.values(waits).flatMap((wait) => wait.waitingFor ?? []) : []),
  ];
  if (obstacles.length > 0) return obstacles.join("; ");
  if (isLookDue(row)) return "the gate's early look";
  if (!needsReplies) return "the scorer to write the report";
  if (waits["inference-gateway"]) return WAITING_FOR_REPLIES;
  return waits["context-builder"] ? "the first calls to be queued" : "the first trials to be built";
}
