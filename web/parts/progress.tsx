import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { clock, Pace } from "../../core/base/pace.ts";
import { counted } from "../../core/base/wording.ts";
import type { Evaluation } from "../../protos/types.ts";
import { inAppWords } from "../advice.ts";
import { whole } from "./labels.tsx";

/** An evaluation, or a sweep of them. */
type Counts = Pick<Evaluation, "id" | "trials" | "trialsDone" | "state" | "reportReady"> & Partial<Evaluation>;

/** Its progress while it is under way, and then how it ended. */
export function ProgressSummary({ of }: { of: Counts }): VNode {
  const { reportReady, trialsDone, outcomes, failure } = of;
  if (!reportReady) return <Progress of={of} />;
  return (
    <>
      {counted(trialsDone, "trial")}
      {outcomes?.failed ? `, ${whole(outcomes.failed)} failed` : ""}
      {failure && <small class="muted">{inAppWords(failure.message)}</small>}
    </>
  );
}

/** A bar, with the throughput and the time left as this page has seen them. */
export function Progress({ of: { id, trials, trialsDone, state, waitingFor } }: { of: Counts }): VNode {
  // The pace is measured again for another evaluation or a retry.
  const pace = useMemo(() => new Pace(), [id, state]);
  // Drawn again each second, so that a rate does not outlive the replies that made it.
  const [, setNow] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setNow(performance.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const rate = state === "running" ? pace.trialsPerSecond(trialsDone, performance.now()) : undefined;
  const facts = [
    `${whole(trialsDone)} of ${whole(trials)} trials`,
    ...(rate ? [`${rate.toFixed(rate < 10 ? 1 : 0)} a second`, `ETA ${clock((trials - trialsDone) / rate)}`] : []),
  ];
  return (
    <div class="progress">
      <progress max={trials} value={trialsDone} aria-label="Trials done" />
      <span>{facts.join(" · ")}</span>
      {waitingFor && <span class="muted">Waiting for {inAppWords(waitingFor)}</span>}
    </div>
  );
}
