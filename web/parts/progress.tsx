import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { clock, Pace } from "../../core/pace.ts";
import type { Evaluation } from "../../protos/types.ts";
import { whole } from "./labels.tsx";

type Counts = Pick<Evaluation, "id" | "trials" | "trialsDone" | "state" | "waitingFor">;

/** A bar, with the throughput and the time left as this page has seen them. */
export function Progress({ of: { id, trials, trialsDone, state, waitingFor } }: { of: Counts }): VNode {
  // Another evaluation, or a retry, has a pace of its own.
  const pace = useMemo(() => new Pace(), [id, state]);
  const rate = state === "running" ? pace.trialsPerSecond(trialsDone, performance.now()) : undefined;
  const facts = [
    `${whole(trialsDone)} of ${whole(trials)} trials`,
    ...(rate ? [`${rate.toFixed(rate < 10 ? 1 : 0)} a second`, `ETA ${clock((trials - trialsDone) / rate)}`] : []),
  ];
  return (
    <div class="progress">
      <progress max={trials} value={trialsDone} aria-label="Trials done" />
      <span>{facts.join(" · ")}</span>
      {waitingFor && <span class="muted">Waiting for {waitingFor}</span>}
    </div>
  );
}
