import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { counted } from "../../core/base/wording.ts";
import type { Evaluation } from "../../protos/types.ts";
import { call, fetchFile, newIdempotencyKey } from "../api.ts";
import { save } from "../downloads.ts";
import { type Action, useLoad } from "../loading.ts";
import { go, href } from "../location.ts";
import { MoveButton } from "../models/server-buttons.tsx";
import { readControls, type Values } from "../parts/control.ts";
import { DeleteButton } from "../parts/delete-button.tsx";
import { DialogButton, FormButton, OwnForm } from "../parts/dialog-button.tsx";
import { ActionButton, Controls, LinkButton } from "../parts/forms.tsx";
import { Loaded, Warnings } from "../parts/states.tsx";
import { CAP, SCORING } from "../settings/controls.ts";
import { settingsValues } from "../settings/fields.tsx";

interface ActionsProps {
  evaluation: Evaluation;
  /** The revision in view, unless it is the latest. */
  earlier: number | undefined;
  subject: string;
  action: Action;
  onChange(): void;
}

export function EvaluationActions({ evaluation, earlier, subject, action, onChange }: ActionsProps): VNode {
  const { id, model, checkpoint, dataset, settings, state, outcomes, reportReady } = evaluation;
  const cancel = async (): Promise<unknown> =>
    confirm("Cancel this evaluation? Its replies stay stored, and a retry goes on from them.") &&
    call("cancelEvaluation", { id });
  const retry = (): Promise<void> => call("retryEvaluation", { id }).then(onChange);
  const rescore = (values: Values): Promise<void> =>
    call("rescoreEvaluation", { ...readControls<object>(SCORING, values), id }).then(onChange);
  const download = (label: string, extension: string, fetch: () => Promise<Blob>, whyNot?: string | false): VNode => (
    <ActionButton
      action={action}
      label={`↓ ${label}`}
      whyNot={whyNot}
      work={async () => save(await fetch(), `${subject} ${label}`, extension)}
    />
  );
  const isDone = state === "completed" && outcomes.failed === 0;
  const trialsGone = earlier !== undefined && "Only the latest revision keeps its trials.";
  const retryLabel = state === "completed" ? `Retry ${counted(outcomes.failed, "failed trial")}` : "Resume";
  return (
    <>
      {state === "running" && <ActionButton action={action} needs="cancelEvaluation" label="Cancel" work={cancel} />}
      {reportReady && !isDone && (
        <ActionButton action={action} needs="retryEvaluation" class="primary" label={retryLabel} work={retry} />
      )}
      {!isDone && (
        <MoveButton
          name={{ model, checkpoint }}
          submit={reportReady ? "Save and resume" : "Save"}
          onMoved={async () => reportReady && (await retry())}
        />
      )}
      {isDone && settings.protocol === "position" && !settings.blind && (
        <DialogButton label="Explain" title="Find the cause of its bias" needs="explainEvaluation">
          {() => <Explain id={id} />}
        </DialogButton>
      )}
      {reportReady && (
        <>
          <LinkButton label="Compare" needs="createComparison" to={href(["comparisons"], { candidate: id })} />
          <LinkButton
            label="Run with changes"
            needs="createEvaluation"
            to={href(["evaluations", "new"], { model, checkpoint, dataset, ...settingsValues(settings) })}
          />
          <FormButton label="Rescore" needs="rescoreEvaluation" submit="Rescore" onSubmit={rescore}>
            <p>The stored replies are scored again, as a new revision. The model is not asked.</p>
            <Controls of={SCORING} />
          </FormButton>
          {download("Report", "html", () => fetchFile("renderReport", { id, revision: earlier }))}
          {download("Trials", "csv", () => fetchFile("exportResults", { id }), trialsGone)}
          {download("Subset", "jsonl", () => fetchFile("exportSubset", { id }), trialsGone)}
        </>
      )}
      <DeleteButton method="deleteEvaluation" request={{ id }} name={id} returnTo={href(["evaluations"])} />
    </>
  );
}

function Explain({ id }: { id: string }): VNode {
  const estimate = useLoad((options) => call("estimateExplanation", { id }, options), [id]);
  const idempotencyKey = useMemo(newIdempotencyKey, []);
  async function start(values: Values): Promise<void> {
    const started = await call("explainEvaluation", { ...readControls<object>([CAP], values), id }, { idempotencyKey });
    go(href(["evaluations", started.id]));
  }
  return (
    <Loaded load={estimate}>
      {({ items, requests, framesSent, warnings }) => (
        <OwnForm submit="Start" onSubmit={start}>
          <p>
            It asks {counted(items, "item")} again under other conditions. That takes at most{" "}
            {counted(requests, "new request")}, with {counted(framesSent, "frame")} in all.
          </p>
          <Warnings warnings={warnings} />
          <Controls of={[CAP]} />
        </OwnForm>
      )}
    </Loaded>
  );
}
