import type { VNode } from "preact";
import { counted } from "../../core/base/wording.ts";
import type { Sweep } from "../../protos/types.ts";
import { Section, Table } from "../../views/html/parts.tsx";
import { SweepSections } from "../../views/studies/sweep/sections.tsx";
import { call, fetchFile } from "../api.ts";
import { save } from "../downloads.ts";
import { pollingMs, useAction, useLoad } from "../loading.ts";
import { href, type Query } from "../location.ts";
import { DeleteButton } from "../parts/delete-button.tsx";
import { isUnderWay, useDatasetNames } from "../parts/evaluation-table.tsx";
import { ActionButton } from "../parts/forms.tsx";
import { Pager, StateBadge, shortId, Time } from "../parts/labels.tsx";
import { Page } from "../parts/page.tsx";
import { ProgressSummary } from "../parts/progress.tsx";
import { Empty, Failure, Loaded } from "../parts/states.tsx";
import { NewSweep } from "./new-sweep.tsx";

export function SweepsPage({ query }: { query: Query }): VNode {
  const list = useLoad(
    (options) => call("listSweeps", { pageSize: 50, pageToken: query.page }, options),
    [query.page],
    ({ sweeps }) => pollingMs(sweeps.some(isUnderWay)),
  );
  const datasetName = useDatasetNames();
  const cellsOf = (sweep: Sweep): (VNode | string)[] => [
    <>
      <a href={href(["sweeps", sweep.id])}>{sweep.name}</a>
      <small class="muted">{shortId(sweep.id)}</small>
    </>,
    `${counted(sweep.runs.length, "run")} on ${datasetName(sweep.dataset)}`,
    <StateBadge state={sweep.state} />,
    <ProgressSummary of={sweep} />,
    <Time at={sweep.createTime} />,
  ];
  return (
    <Page
      title="Sweeps"
      about="How the curve changes with context length, context type or model size."
      actions={<NewSweep />}
    >
      <Loaded load={list}>
        {({ sweeps, nextPageToken }) =>
          sweeps.length > 0 ? (
            <section>
              <Table
                title="Sweeps"
                class="list"
                columns={["Sweep", "Runs", "State", "Progress", "Started"]}
                rows={sweeps.map((sweep) => ({ key: sweep.id, cells: cellsOf(sweep) }))}
              />
              <Pager path={["sweeps"]} query={query} next={nextPageToken} />
            </section>
          ) : (
            <Empty title="No sweeps yet">Start one with “New sweep”.</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

export function SweepPage({ id }: { id: string }): VNode {
  const load = useLoad(
    (options) => call("getSweep", { id }, options),
    [id],
    (sweep) => isUnderWay(sweep) && pollingMs(true),
  );
  const action = useAction();
  const sweep = load.value;
  const cancel = async (): Promise<unknown> =>
    confirm("Cancel every run of this sweep? Their replies stay stored.") &&
    call("cancelSweep", { id }).then(load.reload);
  const download = async (): Promise<void> =>
    save(await fetchFile("renderSweepReport", { id }), `${sweep?.name} ${id}`, "html");
  const actions = (
    <>
      {sweep?.state === "running" && <ActionButton needs="cancelSweep" action={action} label="Cancel" work={cancel} />}
      {sweep?.reportReady && <ActionButton action={action} label="↓ Report" work={download} />}
      <DeleteButton method="deleteSweep" request={{ id }} name={sweep?.name ?? id} returnTo={href(["sweeps"])} />
    </>
  );
  return (
    <Page
      title={sweep?.name ?? "Sweep"}
      subject={`${sweep?.name} ${id}`}
      trail={[["Sweeps", href(["sweeps"])]]}
      actions={actions}
    >
      <Failure error={action.error} />
      <Loaded load={load}>{(value) => <Sections sweep={value} />}</Loaded>
    </Page>
  );
}

function Sections({ sweep }: { sweep: Sweep }): VNode {
  const { id, runs } = sweep;
  const ended = runs.filter(({ evaluation }) => evaluation.reportReady).length;
  const report = useLoad(async (options) => ended > 0 && call("getSweepReport", { id }, options), [id, ended]);
  const table = (
    <Section title="Runs" caption="Each is an evaluation, with a full report of its own.">
      <Table
        title="Runs"
        class="list"
        columns={["Run", "State", "Progress"]}
        rows={runs.map(({ label, evaluation }) => ({
          key: evaluation.id,
          cells: [
            <a href={href(["evaluations", evaluation.id])}>{label}</a>,
            <StateBadge {...evaluation} />,
            <ProgressSummary of={evaluation} />,
          ],
        }))}
      />
    </Section>
  );
  return (
    <>
      {isUnderWay(sweep) && table}
      <Loaded load={report}>
        {(value) => value && <SweepSections report={value} runs={!isUnderWay(sweep) && table} />}
      </Loaded>
    </>
  );
}
