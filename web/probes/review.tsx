import type { VNode } from "preact";
import { useLayoutEffect, useReducer, useState } from "preact/hooks";
import { at } from "../../core/base/collections.ts";
import { messageOf } from "../../core/base/errors.ts";
import { formatScore } from "../../core/base/wording.ts";
import type { ProbeBuild, ProbeCandidate, ProbeDecision } from "../../protos/types.ts";
import { listAll } from "../api.ts";
import { useLoad } from "../loading.ts";
import { placeOf, type Query, setQuery } from "../location.ts";
import { Badge, type Tone, whole } from "../parts/labels.tsx";
import { Empty, Failure, Loaded } from "../parts/states.tsx";
import { useDenial } from "../roles.ts";
import { Options } from "../trial/answer.tsx";
import { FilmStrip } from "../trial/film-strip.tsx";
import { EditDialog } from "./edit-dialog.tsx";
import { Finish } from "./finish.tsx";
import { ReviewQueue } from "./review-queue.ts";

const DECISIONS: Record<ProbeDecision, [Tone, string]> = {
  pending: ["plain", "not reviewed"],
  accept: ["good", "accepted"],
  edit: ["good", "edited"],
  reject: ["bad", "rejected"],
};

export function Review({ build, query }: { build: ProbeBuild; query: Query }): VNode {
  const { id } = build;
  const [, redraw] = useReducer((turn: number) => turn + 1, 0);
  const load = useLoad(
    async (options) =>
      new ReviewQueue(id, await listAll("listProbeCandidates", { id }, (page) => page.candidates, options), () =>
        redraw(0),
      ),
    [id],
  );
  return (
    <Loaded load={load}>
      {(queue) =>
        queue.candidates.length > 0 ? (
          <>
            <Reviewer queue={queue} query={query} />
            <Finish build={build} queue={queue} />
          </>
        ) : (
          <Empty title="No question passed every step">“Steps” shows where they were dropped, and why.</Empty>
        )
      }
    </Loaded>
  );
}

function shownIn({ candidates }: ReviewQueue, query: Query): ProbeCandidate {
  const named = candidates.find(({ id }) => id === query.candidate);
  return named ?? candidates.find(({ decision }) => decision === "pending") ?? at(candidates, 0);
}

function Reviewer({ queue, query }: { queue: ReviewQueue; query: Query }): VNode {
  const [editing, setEditing] = useState<ProbeCandidate>();
  const denial = useDenial("reviewProbeCandidate");
  const { candidates, failures, unsaved } = queue;
  const pending = candidates.filter(({ decision }) => decision === "pending");
  const candidate = shownIn(queue, query);
  const place = candidates.indexOf(candidate);

  // Keys can come faster than the page is drawn, so each reads the address and the queue afresh.
  const current = (): ProbeCandidate => shownIn(queue, placeOf(location.hash).query);
  const show = (other = current()): void => setQuery({ candidate: other.id });
  const step = (by: number) => (): void => show(queue.candidates[queue.candidates.indexOf(current()) + by]);
  function showNextPending(): void {
    const from = queue.candidates.indexOf(current());
    show(
      [...queue.candidates.slice(from + 1), ...queue.candidates.slice(0, from)].find(
        ({ decision }) => decision === "pending",
      ),
    );
  }
  const deciding = (decision: ProbeDecision) => (): void => {
    show();
    // The failure shows below, with its question.
    queue.decide(current(), { decision }).catch(() => undefined);
    if (decision !== "pending") showNextPending();
  };
  const commands = [
    { key: "a", label: "Accept", run: deciding("accept"), denial },
    {
      key: "e",
      label: "Edit",
      run: () => {
        show();
        setEditing(current());
      },
      denial,
    },
    { key: "r", label: "Reject", run: deciding("reject"), denial },
    { key: "u", label: "Take back", run: deciding("pending"), denial },
    { key: "k", label: "Previous", run: step(-1) },
    { key: "j", label: "Next", run: step(1) },
  ];
  useLayoutEffect(() => {
    const warn = (event: Event): unknown => queue.unsaved > 0 && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [queue]);
  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      const command = commands.find(({ key }) => key === event.key);
      // A key that is held down must not decide questions that nobody saw.
      if (
        !command ||
        command.denial ||
        document.querySelector("dialog") ||
        event.repeat ||
        event.altKey ||
        event.ctrlKey ||
        event.metaKey
      )
        return;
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
          <span class="muted">
            {pending.length > 0 ? `${whole(pending.length)} left` : "All are reviewed."}
            {unsaved > 0 && " Saving…"}
          </span>
        </p>
        <div class="actions">
          {commands.map(({ key, label, run, denial }) => (
            <button type="button" aria-keyshortcuts={key} disabled={Boolean(denial)} title={denial} onClick={run}>
              {label} <kbd class="keys">{key}</kbd>
            </button>
          ))}
        </div>
      </div>
      {denial && <p class="note muted">{denial}</p>}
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
      {[...failures].map(([id, error]) => (
        <Failure
          key={id}
          error={
            new Error(`Question ${candidates.findIndex((one) => one.id === id) + 1} was not saved: ${messageOf(error)}`)
          }
        />
      ))}
      {editing && (
        <EditDialog
          candidate={editing}
          onSave={(edit) => queue.decide(editing, edit).then(showNextPending)}
          onClose={() => setEditing(undefined)}
        />
      )}
    </section>
  );
}
