import type { VNode } from "preact";
import type { Verdict } from "../../protos/types.ts";
import { Facts, Section, Table } from "../../views/html/parts.tsx";
import { call, listAll } from "../api.ts";
import { pollingMs, useLoad } from "../loading.ts";
import { href } from "../location.ts";
import { EvaluationTable, isUnderWay } from "../parts/evaluation-table.tsx";
import { useHistory } from "../parts/history.ts";
import { GateSummary, Time, VerdictBadge } from "../parts/labels.tsx";
import { Page } from "../parts/page.tsx";
import { CalibrationNotice, Loaded } from "../parts/states.tsx";
import { NewEvaluationLink } from "./evaluations.tsx";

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
      return { posted, evaluations, verdict };
    },
    [name, point?.verdict],
    ({ evaluations, verdict }) =>
      pollingMs(evaluations.some(isUnderWay) || (verdict ? verdict.state === "pending" : false)),
  );
  const trail: [string, string][] = [
    ["Models", href(["models"])],
    [model, href(["models", model])],
  ];
  return (
    <Page title={`${model} @ ${checkpoint}`} trail={trail} actions={<NewEvaluationLink query={name} />}>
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

/** A checkpoint that was posted before its model had a suite has no verdict. */
function unlessAbsent(error: { code?: string }): undefined {
  if (error.code !== "not-found") throw error;
}

function VerdictSections({ verdict: { state, result, summary, entries } }: { verdict: Verdict }): VNode {
  const rows = entries.flatMap(({ entry, evaluation, judgements, ...own }) => {
    const name = evaluation ? <a href={href(["evaluations", evaluation])}>{entry}</a> : entry;
    if (judgements.length === 0) return [[name, "", <VerdictBadge verdict={own.result} absent={state} />, own.summary]];
    return judgements.map(({ reference, against, result, summary, comparison }) => [
      name,
      against ? `${reference}: ${against.checkpoint}` : reference,
      <VerdictBadge verdict={result} absent="not held" />,
      <>
        {summary} {comparison && <a href={href(["comparisons", comparison])}>See the comparison</a>}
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
