import type { VNode } from "preact";
import { formatScore } from "../../core/base/wording.ts";
import type { Checkpoint, CheckpointName, HistoryPoint } from "../../protos/types.ts";
import { Figure, Section, Table } from "../../views/html/parts.tsx";
import { call } from "../api.ts";
import { pollingMs, useLoad } from "../loading.ts";
import { href, type Query } from "../location.ts";
import { DeleteButton } from "../parts/delete-button.tsx";
import { LinkButton } from "../parts/forms.tsx";
import { GateSummary, Pager, Time, VerdictBadge } from "../parts/labels.tsx";
import { Page, Tabs } from "../parts/page.tsx";
import { CalibrationNotice, Empty, Loaded } from "../parts/states.tsx";
import { ByTask } from "./by-task.tsx";
import { chartsOf, entriesOf, latestOf, useHistory } from "./history.ts";
import { PostButton } from "./post-button.tsx";

const COLUMNS = {
  S_meta: "s_meta",
  P_mean: "p_mean",
  P_ran: "p_ran",
  "Best fixed": "best_fixed",
  Oracle: "oracle",
  Confusion: "confusion",
};

export function ModelPage({ model, query }: { model: string; query: Query }): VNode {
  const history = useHistory(model);
  const actions = (
    <>
      <a class="button" href={href(["evaluations"], { model })}>
        Its evaluations
      </a>
      <a class="button" href={href(["models", model, "suite"])}>
        Suite and gate
      </a>
      <LinkButton label="New evaluation" needs="createEvaluation" to={href(["evaluations", "new"], { model })} />
      <DeleteButton method="deleteModel" request={{ model }} name={model} returnTo={href(["models"])} />
      <PostButton model={model} />
    </>
  );
  return (
    <Page
      title={model}
      subject={`${model} ${query.entry ?? ""}`}
      trail={[["Models", href(["models"])]]}
      actions={actions}
    >
      <Loaded load={history}>
        {(points = []) => {
          const latest = latestOf(points);
          const entries = entriesOf(points);
          const entry = query.entry ?? entries[0] ?? "";
          const tabs = entries.map((name) => ({
            name,
            address: href(["models", model], { entry: name }),
            current: name === entry,
          }));
          return (
            <>
              {points.some(({ calibration }) => calibration) && <CalibrationNotice />}
              {latest?.verdict && latest.verdict !== "pass" && (
                <LatestVerdict model={model} checkpoint={latest.checkpoint} />
              )}
              {tabs.length > 1 && <Tabs label="Suite entries" tabs={tabs} />}
              {tabs.length === 0 && (
                <Empty title="There is no drift to show yet">
                  Each checkpoint adds a point once an evaluation of it completes.
                </Empty>
              )}
              <div class="cards">
                {chartsOf(points, entry).map((chart) => (
                  <Section key={chart.title} title={chart.title}>
                    <Figure chart={chart} />
                  </Section>
                ))}
              </div>
              {tabs.length > 0 && <ByTask model={model} entry={entry} checkpoints={points.length} />}
              <Checkpoints model={model} history={points} entry={entry} query={query} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function LatestVerdict(name: CheckpointName): VNode | null {
  const { value } = useLoad((options) => call("getVerdict", name, options), [name]);
  return value ? (
    <GateSummary verdict={value.result ?? value.state} summary={`${name.checkpoint}: ${value.summary}`} />
  ) : null;
}

function Checkpoints({
  model,
  history,
  entry,
  query,
}: {
  model: string;
  history: HistoryPoint[];
  entry: string;
  query: Query;
}): VNode {
  const list = useLoad(
    (options) => call("listCheckpoints", { model, pageSize: 50, pageToken: query.page }, options),
    [model, query.page],
    () => pollingMs(false),
  );
  const columns = Object.entries(COLUMNS).filter(([, name]) =>
    history.some(({ metrics }) => `${entry}/${name}` in metrics),
  );
  const cellsOf = ({ name, step, createTime }: Checkpoint): (VNode | string | undefined)[] => {
    const point = history.find(({ checkpoint }) => checkpoint === name);
    const report = point?.reports.find((one) => one.entry === entry);
    return [
      <a href={href(["models", model, "checkpoints", name])}>{name}</a>,
      <VerdictBadge verdict={point?.verdict} />,
      String(step ?? ""),
      ...columns.map(([, metric]) => formatScore(point?.metrics[`${entry}/${metric}`], 1)),
      <Time at={createTime} />,
      report && <a href={href(["evaluations", report.evaluation])}>Open</a>,
    ];
  };
  return (
    <Section title="Checkpoints">
      <Loaded load={list}>
        {({ checkpoints, nextPageToken }) => (
          <>
            <Table
              title="Checkpoints"
              class="words-2"
              columns={["Checkpoint", "Verdict", "Step", ...columns.map(([label]) => label), "Posted", "Report"]}
              rows={checkpoints.map((checkpoint) => ({ cells: cellsOf(checkpoint) }))}
            />
            <Pager path={["models", model]} query={query} next={nextPageToken} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
