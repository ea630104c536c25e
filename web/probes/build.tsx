import type { VNode } from "preact";
import { counted, formatScore } from "../../core/base/wording.ts";
import type { CheckpointName, ProbeBuild } from "../../protos/types.ts";
import { Facts, Section, Table } from "../../views/html/parts.tsx";
import { call } from "../api.ts";
import { pollingMs, useAction, useLoad } from "../loading.ts";
import { href, type Query } from "../location.ts";
import { DeleteButton } from "../parts/delete-button.tsx";
import { ActionButton } from "../parts/forms.tsx";
import { Pager, StateBadge, whole } from "../parts/labels.tsx";
import { Page, Tabs } from "../parts/page.tsx";
import { Failure, Loaded, Warnings } from "../parts/states.tsx";
import { BuildStanding } from "./builds.tsx";
import { Review } from "./review.tsx";

const TABS = { review: "Review", steps: "Steps" };

export function ProbeBuildPage({ id, tab, query }: { id: string; tab: string | undefined; query: Query }): VNode {
  const load = useLoad(
    (options) => call("getProbeBuild", { id }, options),
    [id],
    ({ state }) => state === "running" && pollingMs(true),
  );
  const action = useAction();
  const build = load.value;
  const cancel = async (): Promise<unknown> =>
    confirm("Cancel this build? Its replies stay stored.") && call("cancelProbeBuild", { id }).then(load.reload);
  const about = build && (
    <>
      <StateBadge state={build.state} /> Questions that models write about {counted(build.videos, "video")}
    </>
  );
  const actions =
    build?.state === "running" ? (
      <ActionButton action={action} needs="cancelProbeBuild" label="Cancel" work={cancel} />
    ) : (
      <DeleteButton method="deleteProbeBuild" request={{ id }} name={build?.name ?? id} returnTo={href(["datasets"])} />
    );
  const shown = build?.state === "completed" ? (tab ?? "review") : "steps";
  const tabs = Object.entries(TABS).map(([key, name]) => ({
    name,
    address: href(["datasets", "builds", id, key]),
    current: key === shown,
  }));
  return (
    <Page
      title={build?.name ?? "Probe build"}
      trail={[["Datasets", href(["datasets"])]]}
      about={about}
      actions={actions}
    >
      <Failure error={action.error} />
      <Loaded load={load}>
        {(value) => (
          <>
            {value.state === "failed" && <Failure error={new Error(value.failure?.message)} />}
            <Warnings warnings={value.warnings} />
            {value.state === "running" && (
              <section>
                <BuildStanding build={value} />
              </section>
            )}
            {value.state === "completed" && <Tabs label="Probe build" tabs={tabs} />}
            {shown === "steps" ? <Steps build={value} query={query} /> : <Review build={value} query={query} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Steps({ build, query }: { build: ProbeBuild; query: Query }): VNode {
  const { id, steps, captioner, writer, checker } = build;
  const load = useLoad(
    (options) => call("listProbeDrops", { id, pageToken: query.page }, options),
    [id, steps.length, query.page],
  );
  const named = ({ model, checkpoint }: CheckpointName): string => `${model} @ ${checkpoint}`;
  return (
    <>
      <Section title="Steps" caption="The steps up to the captions count clips, and the others questions.">
        <Table
          title="Steps"
          columns={["Step", "Entered", "Dropped", "Lost to faults"]}
          rows={steps.map(({ step, entered, dropped, faults }) => ({
            cells: [step, ...[entered, dropped, faults].map(whole)],
          }))}
        />
        <Facts facts={Object.entries({ captioner, writer, checker }).map(([role, name]) => [role, named(name)])} />
      </Section>
      <Loaded load={load}>
        {({ drops, nextPageToken }) =>
          drops.length > 0 && (
            <Section title="What was dropped">
              <Table
                title="Dropped"
                class="list"
                columns={["Clip", "Step", "Question", "Why"]}
                rows={drops.map(({ video, start, end, step, fault, question, reason }) => ({
                  cells: [
                    `${video}, ${formatScore(start, 1)} to ${formatScore(end, 1)} s`,
                    fault ? `${step} (a fault)` : step,
                    question,
                    reason,
                  ],
                }))}
              />
              <Pager path={["datasets", "builds", id, "steps"]} query={query} next={nextPageToken} />
            </Section>
          )
        }
      </Loaded>
    </>
  );
}
