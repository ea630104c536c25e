import type { VNode } from "preact";
import type { Verdict } from "../../protos/types.ts";
import { Advice, Facts, Section, Table } from "../../views/html/parts.tsx";
import { call, listAll, unlessAbsent } from "../api.ts";
import { pollingMs, useAction, useLoad } from "../loading.ts";
import { href } from "../location.ts";
import { DeleteButton } from "../parts/delete-button.tsx";
import { FormButton } from "../parts/dialog-button.tsx";
import { EvaluationTable, isUnderWay } from "../parts/evaluation-table.tsx";
import { ActionButton } from "../parts/forms.tsx";
import { GateSummary, Time, VerdictBadge } from "../parts/labels.tsx";
import { NewEvaluationLink } from "../parts/new-evaluation-link.tsx";
import { Page } from "../parts/page.tsx";
import { CalibrationNotice, Failure, Loaded } from "../parts/states.tsx";
import { useHistory } from "./history.ts";
import { DoctorButton, MoveButton } from "./server-buttons.tsx";

export function CheckpointPage(name: { model: string; checkpoint: string }): VNode {
  const { model, checkpoint } = name;
  const point = useHistory(model).value?.find((one) => one.checkpoint === checkpoint);
  const load = useLoad(
    async (options) => {
      const [posted, evaluations, suite] = await Promise.all([
        call("getCheckpoint", name, options),
        listAll("listEvaluations", name, (page) => page.evaluations, options),
        call("getSuite", { model }, options),
      ]);
      const mayHaveVerdict = suite.entries.length > 0 || point?.verdict;
      const verdict = mayHaveVerdict && (await call("getVerdict", name, options).catch(unlessAbsent));
      return { posted, evaluations, verdict, suite };
    },
    [name, point?.verdict],
    ({ evaluations, verdict }) =>
      pollingMs(evaluations.some(isUnderWay) || (verdict ? verdict.state === "pending" : false)),
  );
  const trail: [string, string][] = [
    ["Models", href(["models"])],
    [model, href(["models", model])],
  ];
  const action = useAction();
  const { posted, suite } = load.value ?? {};
  const isBaseline = suite?.baseline?.model === model && suite.baseline.checkpoint === checkpoint;
  const pin = async (): Promise<void> => {
    await call("setSuite", { ...(await call("getSuite", { model })), baseline: isBaseline ? undefined : name });
    load.reload();
  };
  const actions = posted && (
    <>
      <ActionButton
        action={action}
        needs="setSuite"
        label={isBaseline ? "Unpin the baseline" : "Pin as the baseline"}
        work={pin}
      />
      <MoveButton name={name} submit="Save" onMoved={async () => load.reload()} />
      {posted.serving.endpoints.length > 0 && <DoctorButton checkpoint={posted} />}
      <FormButton
        label="Discard its replies"
        needs="discardReplies"
        submit="Discard"
        onSubmit={() => call("discardReplies", name)}
      >
        <p>Its reports stay. Its next evaluation asks the model everything again.</p>
      </FormButton>
      <DeleteButton method="deleteCheckpoint" request={name} name={checkpoint} returnTo={href(["models", model])} />
      <NewEvaluationLink query={name} />
    </>
  );
  return (
    <Page
      title={`${model} @ ${checkpoint}`}
      trail={trail}
      about={isBaseline && "It is this model's pinned baseline."}
      actions={actions}
    >
      <Failure error={action.error} />
      <Loaded load={load}>
        {({ posted: { step, labels, serving, weights, parent, fingerprint, createTime }, evaluations, verdict }) => (
          <>
            {point?.calibration && <CalibrationNotice />}
            {verdict ? (
              <VerdictSections verdict={verdict} />
            ) : (
              <Section
                title="No verdict"
                caption="A checkpoint is judged when it is posted to a model that has a suite."
              />
            )}
            <Section title="Evaluations" caption={evaluations.length === 0 && "None has been started."}>
              {evaluations.length > 0 && <EvaluationTable evaluations={evaluations} />}
            </Section>
            <Section title="As it was posted">
              <Facts
                facts={[
                  ["posted", <Time at={createTime} />],
                  ["step", step],
                  ["parent", parent],
                  ["endpoints", serving.endpoints.join("\n") || undefined],
                  ["weights", weights && `${weights.path}, by ${weights.launcher}`],
                  ["served as", serving.servedModel],
                  ["fingerprint", fingerprint],
                  ...Object.entries(labels),
                ]}
              />
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function VerdictSections({ verdict: { state, result, summary, entries } }: { verdict: Verdict }): VNode {
  const rows = entries.flatMap(({ entry, evaluation, explanation, judgements, ...own }) => {
    const name = (
      <>
        {evaluation ? <a href={href(["evaluations", evaluation])}>{entry}</a> : entry}
        {explanation && (
          <small>
            <a href={href(["evaluations", explanation])}>See the explanation</a>
          </small>
        )}
      </>
    );
    if (judgements.length === 0) return [[name, "", <VerdictBadge verdict={own.result} absent={state} />, own.summary]];
    return judgements.map(({ reference, against, result, summary, comparison }) => [
      name,
      against ? `${reference}: ${against.checkpoint}` : reference,
      <VerdictBadge verdict={result} absent="not compared" />,
      <>
        <Advice>{summary}</Advice> {comparison && <a href={href(["comparisons", comparison])}>See the comparison</a>}
      </>,
    ]);
  });
  return (
    <>
      <GateSummary verdict={result ?? state} summary={summary} />
      {rows.length > 0 && (
        <Section title="By suite entry">
          <Table
            title="Verdict"
            class="list"
            columns={["Entry", "Against", "Result", "Why"]}
            rows={rows.map((cells) => ({ cells }))}
          />
        </Section>
      )}
    </>
  );
}
