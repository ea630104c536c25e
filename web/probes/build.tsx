import type { VNode } from "preact";
import { counted, formatScore } from "../../core/base/wording.ts";
import type { CheckpointName, ProbeBuild } from "../../protos/types.ts";
import { Facts, Section, Table } from "../../views/html/parts.tsx";
import { call, fetchFile } from "../api.ts";
import { save } from "../downloads.ts";
import { pollingMs, useAction, useLoad } from "../loading.ts";
import { go, href, type Query } from "../location.ts";
import { ActionButton, Form, type Values } from "../parts/forms.tsx";
import { Pager, StateBadge, whole } from "../parts/labels.tsx";
import { Page, Tabs } from "../parts/page.tsx";
import { Failure, Loaded, Warnings } from "../parts/states.tsx";
import { useMayWrite } from "../session.tsx";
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
  const mayWrite = useMayWrite();
  const build = load.value;
  const cancel = async (): Promise<unknown> =>
    confirm("Cancel this build? Its replies stay stored.") && call("cancelProbeBuild", { id }).then(load.reload);
  const about = build && (
    <>
      <StateBadge state={build.state} /> Questions that models write about {counted(build.videos, "video")}
    </>
  );
  const actions = mayWrite && build?.state === "running" && (
    <ActionButton action={action} label="Cancel" work={cancel} />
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
            {shown === "steps" ? (
              <Steps build={value} query={query} />
            ) : (
              <Review id={id} query={query} onDecided={load.reload} />
            )}
            {shown !== "steps" && value.candidates > 0 && <Finish build={value} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Finish({ build }: { build: ProbeBuild }): VNode {
  const { id, name, candidates, accepted, edited, rejected } = build;
  const [registering, downloading] = [useAction(), useAction()];
  const caption =
    `${whole(accepted)} accepted, ${whole(edited)} edited and ${whole(rejected)} rejected. Rejected questions are left out. ` +
    `Those not reviewed (${whole(candidates - accepted - edited - rejected)}) stay marked as model-labelled.`;
  async function register({ reviewedOnly }: Values): Promise<void> {
    const dataset = await call("createProbeDataset", { id, reviewedOnly: reviewedOnly !== undefined });
    go(href(["datasets", dataset.id]));
  }
  const download = async (): Promise<void> => save(await fetchFile("exportProbeDataset", { id }), name, "jsonl");
  return (
    <Section title="The dataset" caption={caption}>
      {useMayWrite() && (
        <Form action={registering} submit="Register the dataset" onSubmit={register}>
          <label class="check">
            <input name="reviewedOnly" type="checkbox" /> Leave out those not reviewed
          </label>
        </Form>
      )}
      <Failure error={downloading.error} />
      <div class="downloads">
        <button type="button" class="quiet" onClick={() => downloading.run(download)}>
          ↓ JSONL
        </button>
      </div>
    </Section>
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
