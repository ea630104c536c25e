import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { FramegaugeError, messageOf, refuseProblems } from "../../core/base/errors.ts";
import { pause } from "../../core/base/retry.ts";
import { counted } from "../../core/base/wording.ts";
import { describeDip } from "../../core/protocols/position/evidence/summary.ts";
import type { CheckpointName, Dataset, Estimate } from "../../protos/types.ts";
import { Headlines } from "../../views/html/parts.tsx";
import { PROTOCOL_NAMES } from "../../views/protocols/index.ts";
import { call, listAll, newIdempotencyKey } from "../api.ts";
import { useAction, useLoad } from "../loading.ts";
import { go, href, type Query } from "../location.ts";
import { readControls, type Values } from "../parts/control.ts";
import { datasetOptions, useDatasets } from "../parts/evaluation-table.tsx";
import { Controls, Field, Form, Select } from "../parts/forms.tsx";
import { whole } from "../parts/labels.tsx";
import { Page } from "../parts/page.tsx";
import { Empty, Loaded, Warnings } from "../parts/states.tsx";
import { CAP } from "../settings/controls.ts";
import { readServing, readSettings, ServingFields, SettingsFields } from "../settings/fields.tsx";

/** A plan of a large dataset takes the server a while, so it is not asked for at each keystroke. */
const TYPING_MS = 300;

export function NewEvaluationPage({ query }: { query: Query }): VNode {
  const datasets = useDatasets();
  return (
    <Page title="New evaluation" trail={[["Evaluations", href(["evaluations"])]]}>
      <Loaded load={datasets}>
        {(all) =>
          all.length > 0 ? (
            <EvaluationForm datasets={all} query={query} />
          ) : (
            <Empty title="An evaluation needs a dataset">
              <a href={href(["datasets"])}>Register one first</a>
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function EvaluationForm({ datasets, query }: { datasets: Dataset[]; query: Query }): VNode {
  const [values, setValues] = useState<Values>({ dataset: datasets[0]?.id, protocol: PROTOCOL_NAMES[0], ...query });
  const { dataset = "", model, checkpoint } = values;
  const models = useLoad((options) => listAll("listModels", {}, (page) => page.models, options), []).value;
  const known = models?.find(({ name }) => name === model)?.name;
  const checkpoints = useLoad(
    async (options) => (known ? listAll("listCheckpoints", { model: known }, (page) => page.checkpoints, options) : []),
    [known],
  ).value;
  const posted = checkpoints?.find(({ name }) => name === checkpoint);
  const estimate = useLoad(
    async (options) => {
      await pause(TYPING_MS);
      return call("estimateEvaluation", { dataset, settings: readSettings(values) }, options);
    },
    [dataset, settingsIn(values)],
  );
  // The same form, sent again, must not start a second run.
  const idempotencyKey = useMemo(newIdempotencyKey, [values]);

  async function start(given: Values): Promise<void> {
    const name = { model: given.model ?? "", checkpoint: given.checkpoint ?? "" };
    const request = {
      ...name,
      dataset: given.dataset ?? "",
      settings: readSettings(given),
      ...readControls<object>([CAP], given),
    };
    const { id } = await withCheckpoint(name, given, () => call("createEvaluation", request, { idempotencyKey }));
    go(href(["evaluations", id]));
  }

  return (
    <Form
      action={useAction()}
      needs="createEvaluation"
      submit="Start"
      disabled={!estimate.value}
      onChange={setValues}
      onSubmit={start}
    >
      <section>
        <h2>Checkpoint</h2>
        <div class="fields">
          <Suggesting name="model" label="Model" initial={query.model} known={models} />
          <Suggesting name="checkpoint" label="Checkpoint name" initial={query.checkpoint} known={checkpoints} />
        </div>
        {posted && <p class="note muted">This checkpoint has been posted. Its stored replies are used.</p>}
        <ServingFields key={posted?.name} serving={posted?.serving} />
      </section>
      <section>
        <h2>What to ask</h2>
        <SettingsFields initial={query}>
          <Select
            label="Dataset"
            name="dataset"
            value={dataset}
            options={datasetOptions(datasets)}
            onChange={(id) => setValues({ ...values, dataset: id })}
          />
        </SettingsFields>
      </section>
      <section class="cost">
        <h2>What it costs</h2>
        <div aria-live="polite">
          <Loaded load={estimate}>{(value) => <Cost estimate={value} />}</Loaded>
        </div>
        <Controls of={[CAP]} short />
      </section>
    </Form>
  );
}

/** Posts the checkpoint or moves it, and takes that back if the work is refused. */
async function withCheckpoint<T>(name: CheckpointName, values: Values, work: () => Promise<T>): Promise<T> {
  const { model } = name;
  const hadModel = (await listAll("listModels", {}, (page) => page.models, {})).find((one) => one.name === model);
  const posted = hadModel ? await listAll("listCheckpoints", { model }, (page) => page.checkpoints, {}) : [];
  const before = posted.find((one) => one.name === name.checkpoint);
  const serving = readServing(values, before?.serving);
  const weights = before?.weights;
  refuseProblems(
    "SERVING_INVALID",
    "the endpoints",
    (await call("checkEndpoints", { model, serving, weights })).problems,
  );
  const post = { model, name: name.checkpoint, weights, skipSuite: true };
  await call("createCheckpoint", { ...post, serving });
  return work().catch(async (error: unknown) => {
    // Where the server did not answer, the evaluation may have started.
    if (error instanceof FramegaugeError && error.code !== "unavailable") {
      const undoing = before
        ? call("createCheckpoint", { ...post, serving: before.serving })
        : call("deleteCheckpoint", name).then(async () => hadModel ?? (await call("deleteModel", { model })));
      await undoing.catch(() => undefined);
    }
    throw error;
  });
}

/** Changes only when the settings do, and not with each key in the other fields. */
function settingsIn(values: Values): unknown {
  try {
    return readSettings(values);
  } catch (error) {
    return messageOf(error);
  }
}

interface SuggestingProps {
  name: string;
  label: string;
  initial: string | undefined;
  known: { name: string }[] | undefined;
}

function Suggesting({ name, label, initial, known = [] }: SuggestingProps): VNode {
  return (
    <Field label={label} hint="A known one, or a new name.">
      <input name={name} list={`known-${name}`} defaultValue={initial} autocomplete="off" required />
      <datalist id={`known-${name}`}>
        {known.map((one) => (
          <option value={one.name} />
        ))}
      </datalist>
    </Field>
  );
}

function Cost({ estimate }: { estimate: Estimate }): VNode {
  const { trials, items, conditions, framesSent, largestTrial, detectableDip, warnings } = estimate;
  const dip = detectableDip && describeDip(detectableDip);
  const figures = [
    {
      name: "Requests",
      value: whole(trials),
      meaning: `${counted(items, "item")} under ${counted(conditions.length, "condition")}`,
    },
    { name: "Frames sent", value: whole(framesSent), meaning: "Fewer where replies are stored" },
    {
      name: "Largest request",
      value: whole(largestTrial.frames),
      meaning: `Frames of ${largestTrial.frameWidth} × ${largestTrial.frameHeight} pixels`,
    },
  ];
  return (
    <>
      <Headlines figures={figures} />
      {detectableDip && (
        <p class="note muted">
          {dip ? `On a typical model, it would find ${dip}.` : "These items are too few to find a dip reliably."}
        </p>
      )}
      <Warnings warnings={warnings} />
    </>
  );
}
