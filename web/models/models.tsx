import type { VNode } from "preact";
import { counted } from "../../core/base/wording.ts";
import type { HistoryPoint } from "../../protos/types.ts";
import { Advice, Figure } from "../../views/html/parts.tsx";
import { PAGES } from "../../views/protocols/html.ts";
import { call, listAll } from "../api.ts";
import { pollingMs, useLoad, useSeen } from "../loading.ts";
import { go, href } from "../location.ts";
import type { Values } from "../parts/control.ts";
import { FormButton } from "../parts/dialog-button.tsx";
import { Controls } from "../parts/forms.tsx";
import { CalibrationTag, VerdictBadge } from "../parts/labels.tsx";
import { NewEvaluationLink } from "../parts/new-evaluation-link.tsx";
import { Page } from "../parts/page.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { chartsOf, entriesOf, latestOf, useHistory } from "./history.ts";

async function create({ name = "" }: Values): Promise<void> {
  go(href(["models", (await call("createModel", { name })).name]));
}

export function ModelsPage(): VNode {
  const models = useLoad(
    (options) => listAll("listModels", {}, (page) => page.models, options),
    [],
    () => pollingMs(false),
  );
  return (
    <Page
      title="Models"
      about="The latest verdict of each, and its drift over checkpoints."
      actions={
        <>
          <FormButton label="New model" needs="createModel" submit="Create" onSubmit={create}>
            <Controls of={[{ field: "name", label: "Name", takes: "text", required: true }]} />
          </FormButton>
          <NewEvaluationLink />
        </>
      }
    >
      <Loaded load={models}>
        {(all) =>
          all.length > 0 ? (
            <div class="cards">
              {all.map(({ name }) => (
                <ModelCard key={name} model={name} />
              ))}
            </div>
          ) : (
            <Empty title="No models yet">
              <a href={href(["datasets"])}>Add a dataset</a>, and then start an evaluation or create a model.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function ModelCard({ model }: { model: string }): VNode {
  const [card, seen] = useSeen<HTMLElement>();
  const history = useHistory(model, seen);
  const latest = latestOf(history.value ?? []);
  return (
    <article data-subject={model} class="card" ref={card}>
      <header>
        <h2>
          <a href={href(["models", model])}>{model}</a>
        </h2>
        {latest && <VerdictBadge verdict={latest.verdict} />}
      </header>
      <Loaded load={history}>
        {(points = []) =>
          latest ? (
            <LatestResult model={model} history={points} latest={latest} />
          ) : (
            <p class="muted">
              No evaluation has completed. <a href={href(["evaluations"], { model })}>See its evaluations</a>
            </p>
          )
        }
      </Loaded>
    </article>
  );
}

function LatestResult({
  model,
  history,
  latest,
}: {
  model: string;
  history: HistoryPoint[];
  latest: HistoryPoint;
}): VNode {
  const { checkpoint, verdict, verdictRevision, reports } = latest;
  const [entry = ""] = entriesOf(history);
  const own = reports.find((one) => one.entry === entry);
  const isFirst = history.filter((point) => point.reports.some((one) => one.entry === entry)).length < 2;
  const judged = useLoad(
    async (options) => verdict && call("getVerdict", { model, checkpoint }, options),
    [model, checkpoint, verdictRevision],
  ).value;
  const report = useLoad(
    async (options) => own && call("getReport", { id: own.evaluation, revision: own.revision }, options),
    [own],
  ).value;
  // A single checkpoint shows no drift, so its own curve is more useful.
  const chart = isFirst && own ? report && PAGES[report.protocol].chart(report) : chartsOf(history, entry)[0];
  return (
    <>
      <p class="note muted">
        Latest of {counted(history.length, "checkpoint")}:{" "}
        <a href={href(["models", model, "checkpoints", checkpoint])}>{checkpoint}</a>
        {history.some(({ calibration }) => calibration) && <CalibrationTag />}
      </p>
      <p class="clamped">
        <Advice>{(verdict ? judged : report)?.summary}</Advice>
      </p>
      {chart && (
        <>
          <h3>{chart.title}</h3>
          <Figure chart={chart} />
        </>
      )}
    </>
  );
}
