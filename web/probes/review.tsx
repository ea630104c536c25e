import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { formatScore } from "../../core/base/wording.ts";
import type { ProbeCandidate, ProbeDecision } from "../../protos/types.ts";
import { call, listAll } from "../api.ts";
import { useAction, useLoad } from "../loading.ts";
import { type Query, setQuery } from "../location.ts";
import { Badge, type Tone, whole } from "../parts/labels.tsx";
import { Empty, Failure, Loaded } from "../parts/states.tsx";
import { useMayWrite } from "../session.tsx";
import { Options } from "../trial/answer.tsx";
import { FilmStrip } from "../trial/film-strip.tsx";
import { type Decision, EditDialog } from "./edit-dialog.tsx";

const DECISIONS: Record<ProbeDecision, [Tone, string]> = {
  pending: ["plain", "not reviewed"],
  accept: ["good", "accepted"],
  edit: ["good", "edited"],
  reject: ["bad", "rejected"],
};

interface ReviewProps {
  id: string;
  query: Query;
  onDecided(): void;
}

export function Review(props: ReviewProps): VNode {
  const { id } = props;
  const load = useLoad((options) => listAll("listProbeCandidates", { id }, (page) => page.candidates, options), [id]);
  return (
    <Loaded load={load}>
      {(candidates) =>
        candidates.length > 0 ? (
          <Reviewer {...props} loaded={candidates} />
        ) : (
          <Empty title="No question passed every step">“Steps” shows where they were dropped, and why.</Empty>
        )
      }
    </Loaded>
  );
}

function Reviewer({ id, query, onDecided, loaded }: ReviewProps & { loaded: ProbeCandidate[] }): VNode {
  const [candidates, setCandidates] = useState(loaded);
  const [editing, setEditing] = useState(false);
  const action = useAction();
  const mayWrite = useMayWrite();
  const pending = candidates.filter(({ decision }) => decision === "pending");
  const candidate = (candidates.find((one) => one.id === query.candidate) ??
    pending[0] ??
    candidates[0]) as ProbeCandidate;
  const place = candidates.indexOf(candidate);
  const show = (other: ProbeCandidate | undefined): void => setQuery({ candidate: (other ?? candidate).id });

  /** Moves on only once the decision is stored, so that no decision is silently lost. */
  async function decide(decision: Decision): Promise<void> {
    const decided = await call("reviewProbeCandidate", { id, candidate: candidate.id, ...decision });
    setCandidates(candidates.with(place, decided));
    const next = [...candidates.slice(place + 1), ...candidates.slice(0, place)].find(
      (one) => one.decision === "pending",
    );
    show(decision.decision === "pending" ? candidate : next);
    onDecided();
  }
  const deciding = (decision: ProbeDecision) => (): void => action.run(() => decide({ decision }));
  const commands: { key: string; label: string; run(): void }[] = [
    ...(mayWrite
      ? [
          { key: "a", label: "Accept", run: deciding("accept") },
          { key: "e", label: "Edit", run: () => setEditing(!action.busy) },
          { key: "r", label: "Reject", run: deciding("reject") },
          { key: "u", label: "Take back", run: deciding("pending") },
        ]
      : []),
    { key: "k", label: "Previous", run: () => show(candidates[place - 1]) },
    { key: "j", label: "Next", run: () => show(candidates[place + 1]) },
  ];
  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      const command = commands.find(({ key }) => key === event.key);
      // A key that is held down must not decide questions that nobody saw.
      if (!command || editing || event.repeat || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      command.run();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });

  const { video, start, end, frames, task, question, options, answer, decision, labelSource } = candidate;
  const [tone, word] = DECISIONS[decision];
  return (
    <section class="review">
      <div class="stepper">
        <p role="status">
          <strong>
            Question {whole(place + 1)} of {whole(candidates.length)}
          </strong>{" "}
          <Badge tone={tone}>{word}</Badge>{" "}
          <span class="muted">{pending.length > 0 ? `${whole(pending.length)} left` : "All are reviewed."}</span>
        </p>
        <div class="actions">
          {commands.map(({ key, label, run }) => (
            <button type="button" aria-keyshortcuts={key} onClick={run}>
              {label} <kbd class="keys">{key}</kbd>
            </button>
          ))}
        </div>
      </div>
      <Failure error={action.error} />
      <div class="trial">
        <div>
          <h2 class="verbatim">{question}</h2>
          <Options question={question} options={options} truth={answer} />
          <p class="note muted">
            {task} · {formatScore(start, 1)} to {formatScore(end, 1)} s · {labelSource}
          </p>
        </div>
        <FilmStrip key={candidate.id} clip={{ video, frames }} />
      </div>
      {editing && <EditDialog candidate={candidate} onSave={decide} onClose={() => setEditing(false)} />}
    </section>
  );
}
