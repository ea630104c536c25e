import type { VNode } from "preact";
import { counted } from "../../core/base/wording.ts";
import type { Evaluation } from "../../protos/types.ts";
import { ReportSections } from "../../views/reports/report-sections.tsx";
import { call, watch } from "../api.ts";
import { Items } from "../items/items.tsx";
import { pollingMs, useAction, useLoad } from "../loading.ts";
import { href, type Query } from "../location.ts";
import { describeSettings, isUnderWay, useDatasetNames } from "../parts/evaluation-table.tsx";
import { Field, Form, numberIn } from "../parts/forms.tsx";
import { StateBadge } from "../parts/labels.tsx";
import { Page, Tabs } from "../parts/page.tsx";
import { Progress } from "../parts/progress.tsx";
import { Empty, Failure, Loaded } from "../parts/states.tsx";
import { EvaluationActions } from "./actions.tsx";
import { AuditTab, canAudit } from "./audit.tsx";
import { Details } from "./details.tsx";
import { canValidate, ValidationTab } from "./validation.tsx";

const TABS = { report: "Report", items: "Items", audit: "Audit", leaks: "Leaks", details: "Details" };

interface Props {
  evaluation: Evaluation;
  onChange(): void;
}

export function EvaluationPage({ id, tab = "report", query }: { id: string; tab?: string; query: Query }): VNode {
  const load = useLoad(
    (options) => watch("watchEvaluation", { id }, options),
    [id],
    // A proxy may end the stream early.
    (evaluation) => isUnderWay(evaluation) && pollingMs(true),
  );
  const action = useAction();
  const datasetName = useDatasetNames();
  const trail: [string, string][] = [["Evaluations", href(["evaluations"])]];
  const evaluation = load.value;
  if (!evaluation) {
    return (
      <Page title="Evaluation" trail={trail}>
        <Loaded load={load}>{() => null}</Loaded>
      </Page>
    );
  }

  const { model, checkpoint, dataset, settings, state, outcomes, reportReady, failure } = evaluation;
  const earlier = Number(query.revision) < evaluation.revision ? Number(query.revision) : undefined;
  const subject = `${model} ${checkpoint} ${id} r${earlier ?? evaluation.revision}`;
  const actions = <EvaluationActions {...{ evaluation, earlier, subject, action }} onChange={load.reload} />;
  const about = (
    <>
      <StateBadge {...evaluation} /> <a href={href(["datasets", dataset])}>{datasetName(dataset)}</a> ·{" "}
      {describeSettings(settings)}
    </>
  );
  const tabs = Object.entries(TABS)
    .filter(([key]) => (key !== "leaks" || canValidate(evaluation)) && (key !== "audit" || canAudit(evaluation)))
    .map(([key, label]) => ({
      name: label,
      address: href(key === "report" ? ["evaluations", id] : ["evaluations", id, key]),
      current: key === tab,
    }));
  return (
    <Page
      title={`${model} @ ${checkpoint}`}
      trail={[...trail, [model, href(["models", model])]]}
      subject={subject}
      about={about}
      actions={actions}
    >
      <Failure error={load.error} retry={load.reload} />
      <Failure error={action.error} />
      {failure && state === "failed" && <Failure error={new Error(`${failure.message} Fix the cause, and resume.`)} />}
      {reportReady && !earlier && outcomes.failed > 0 && <FailedTrials evaluation={evaluation} />}
      {isUnderWay(evaluation) && (
        <section>
          <Progress of={evaluation} />
          {evaluation.paused && <CapForm evaluation={evaluation} onChange={load.reload} />}
        </section>
      )}
      <Tabs label="Evaluation" tabs={tabs} />
      {earlier && (
        <p class="notice">
          This is an earlier report. Only the latest keeps its trials.{" "}
          <a href={href(["evaluations", id])}>See the latest</a>
        </p>
      )}
      <TabBody evaluation={evaluation} tab={tab} query={query} />
    </Page>
  );
}

function TabBody({ evaluation, tab, query }: { evaluation: Evaluation; tab: string; query: Query }): VNode {
  const { id, revision, reportReady } = evaluation;
  if (tab === "items") return <Items evaluation={evaluation} query={query} />;
  if (tab === "details") return <Details evaluation={evaluation} />;
  if (tab === "audit" && reportReady) return <AuditTab evaluation={evaluation} query={query} />;
  if (tab === "leaks" && reportReady) return <ValidationTab evaluation={evaluation} />;
  if (reportReady || query.revision) return <ReportTab id={id} revision={numberIn(query.revision) ?? revision} />;
  return (
    <Empty title="The report comes when the last trial is in">
      Meanwhile, <a href={href(["evaluations", id, "items"])}>see the replies so far</a>.
    </Empty>
  );
}

function ReportTab(request: { id: string; revision: number }): VNode {
  const report = useLoad((options) => call("getReport", request, options), [request]);
  return <Loaded load={report}>{(value) => <ReportSections report={value} />}</Loaded>;
}

function FailedTrials({ evaluation: { id, revision, outcomes, trialsDone } }: Pick<Props, "evaluation">): VNode | null {
  const { value } = useLoad(
    (options) => call("listTrials", { id, outcome: "failed", pageSize: 1 }, options),
    [id, revision],
  );
  const cause = value?.trials[0]?.failure;
  const count = outcomes.failed === trialsDone ? "Every trial" : counted(outcomes.failed, "trial");
  return cause ? <Failure error={new Error(`${count} failed. The first says: ${cause}`)} /> : null;
}

function CapForm({ evaluation: { id, spendingCap }, onChange }: Props): VNode {
  return (
    <Form
      action={useAction()}
      needs="setSpendingCap"
      submit="Go on"
      onSubmit={({ cap }) => call("setSpendingCap", { id, spendingCap: numberIn(cap) }).then(onChange)}
    >
      <Field label="Spending cap" hint={`It has reached its cap of ${spendingCap}. Leave this empty for none.`}>
        <input name="cap" type="number" min={0} step="any" />
      </Field>
    </Form>
  );
}
