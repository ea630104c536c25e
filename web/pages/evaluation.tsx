import type { VNode } from "preact";
import { counted, formatScore } from "../../core/base/wording.ts";
import type { Evaluation, Usage } from "../../protos/types.ts";
import { type Fact, Facts, Section } from "../../views/html/parts.tsx";
import { ReportSections, settingsFacts } from "../../views/reports/report-sections.tsx";
import { call, fetchFile, watch } from "../api.ts";
import { save } from "../downloads.ts";
import { Items } from "../items/items.tsx";
import { pollingMs, useAction, useLoad } from "../loading.ts";
import { href, type Query } from "../location.ts";
import { AuditTab, canAudit } from "../parts/audit.tsx";
import { describeSettings, isUnderWay, useDatasetNames } from "../parts/evaluation-table.tsx";
import { ActionButton, Field, Form, numberIn } from "../parts/forms.tsx";
import { StateBadge, Time, whole } from "../parts/labels.tsx";
import { Page, Tabs } from "../parts/page.tsx";
import { Progress } from "../parts/progress.tsx";
import { Empty, Failure, Loaded } from "../parts/states.tsx";
import { canValidate, ValidationTab } from "../parts/validation.tsx";
import { useMayWrite } from "../session.tsx";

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
  const mayWrite = useMayWrite();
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
  const button = (label: string, work: () => Promise<unknown>): VNode => (
    <ActionButton key={label} action={action} label={label} work={work} />
  );
  const cancel = async (): Promise<unknown> =>
    confirm("Cancel this evaluation? Its replies stay stored, and a retry goes on from them.") &&
    call("cancelEvaluation", { id });
  const retry = (): Promise<void> => call("retryEvaluation", { id }).then(load.reload);
  const name = `${model} ${checkpoint}`;
  const actions = (
    <>
      {mayWrite && state === "running" && button("Cancel", cancel)}
      {mayWrite && reportReady && state !== "completed" && button("Resume", retry)}
      {mayWrite &&
        state === "completed" &&
        outcomes.failed > 0 &&
        button(`Retry ${counted(outcomes.failed, "failed trial")}`, retry)}
      {mayWrite && reportReady && (
        <a class="button" href={href(["comparisons"], { candidate: id })}>
          Compare
        </a>
      )}
      {reportReady && button("↓ Report", async () => save(await fetchFile("renderReport", { id }), name, "html"))}
      {reportReady && button("↓ Trials", async () => save(await fetchFile("exportResults", { id }), name, "csv"))}
    </>
  );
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
      about={about}
      actions={actions}
    >
      <Failure error={load.error} retry={load.reload} />
      <Failure error={action.error} />
      {failure && state === "failed" && <Failure error={new Error(`${failure.message} Fix the cause, and resume.`)} />}
      {isUnderWay(evaluation) && (
        <section>
          <Progress of={evaluation} />
          {evaluation.paused && mayWrite && <CapForm evaluation={evaluation} onChange={load.reload} />}
        </section>
      )}
      <Tabs label="Evaluation" tabs={tabs} />
      {query.revision && Number(query.revision) < evaluation.revision && (
        <p class="notice">
          This is an earlier report. <a href={href(["evaluations", id])}>See the latest</a>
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

function CapForm({ evaluation: { id, spendingCap }, onChange }: Props): VNode {
  return (
    <Form
      action={useAction()}
      submit="Go on"
      onSubmit={({ cap }) => call("setSpendingCap", { id, spendingCap: numberIn(cap) }).then(onChange)}
    >
      <Field label="New spending cap" hint={`It has reached its cap of ${spendingCap}. Leave this empty for none.`}>
        <input name="cap" type="number" min={0} step="any" />
      </Field>
    </Form>
  );
}

function Details({ evaluation }: Pick<Props, "evaluation">): VNode {
  const { id, revision, reportReady, createTime, endTime, spendingCap, settings } = evaluation;
  const usage = useLoad(
    (options) => call("getUsage", { id }, options),
    [id, reportReady],
    () => !reportReady && pollingMs(true),
  );
  const earlier = Array.from({ length: revision - 1 }, (_, index) => (
    <>
      {" · "}
      <a href={href(["evaluations", id], { revision: String(index + 1) })}>report {index + 1}</a>
    </>
  ));
  const facts: Fact[] = [
    ["id", id],
    ["revision", [revision, ...earlier]],
    ["started", <Time at={createTime} />],
    ["ended", endTime && <Time at={endTime} />],
    ["spending cap", spendingCap],
  ];
  return (
    <>
      <Section title="This run">
        <Facts facts={facts} />
      </Section>
      <Section title="Model calls" caption="Stored replies that it reused cost nothing.">
        <Loaded load={usage}>{(value) => <Facts facts={usageFacts(value)} />}</Loaded>
      </Section>
      <Section title="Settings">
        <Facts facts={settingsFacts(settings)} />
      </Section>
    </>
  );
}

function usageFacts({ calls, promptTokens, cachedTokens, completionTokens, meanLatencySeconds, cost }: Usage): Fact[] {
  return [
    ["calls", whole(calls)],
    ["prompt tokens", `${whole(promptTokens)}, of which ${whole(cachedTokens)} cached`],
    ["reply tokens", whole(completionTokens)],
    ["mean latency", meanLatencySeconds && `${formatScore(meanLatencySeconds)} s`],
    ["cost", cost && formatScore(cost)],
  ];
}
