import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { refuseProblems } from "../../core/base/errors.ts";
import { counted } from "../../core/base/wording.ts";
import { describeDip } from "../../core/protocols/position/evidence/summary.ts";
import type { Dataset, Estimate, Protocol } from "../../protos/types.ts";
import { Headlines } from "../../views/html/parts.tsx";
import type { SettingFlag } from "../../views/model/protocol-view.ts";
import { PROTOCOL_NAMES, VIEWS } from "../../views/protocols/index.ts";
import { call, listAll, newIdempotencyKey, type RequestOf } from "../api.ts";
import { useAction, useLoad } from "../loading.ts";
import { go, href, type Query } from "../location.ts";
import { useDatasets } from "../parts/evaluation-table.tsx";
import { Field, Form, listIn, numberIn, objectIn, Select, type Values } from "../parts/forms.tsx";
import { whole } from "../parts/labels.tsx";
import { Page } from "../parts/page.tsx";
import { Empty, Loaded, Warnings } from "../parts/states.tsx";

const PROTOCOLS = PROTOCOL_NAMES.map((name): [Protocol, string] => [
  name,
  `${name.charAt(0).toUpperCase()}${name.slice(1)}: ${VIEWS[name].question}`,
]);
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
  const [values, setValues] = useState<Values>({
    dataset: datasets[0]?.id,
    protocol: PROTOCOL_NAMES[0],
    ...query,
  });
  const { dataset = "", model, checkpoint, endpoints, servedModel, apiKeyEnv, cap, ...asked } = values;
  const models = useLoad((options) => listAll("listModels", {}, (page) => page.models, options), []).value;
  const known = models?.find(({ name }) => name === model)?.name;
  const checkpoints = useLoad(
    async (options) => (known ? listAll("listCheckpoints", { model: known }, (page) => page.checkpoints, options) : []),
    [known],
  ).value;
  const isPosted = checkpoints?.some(({ name }) => name === checkpoint) ?? false;
  const estimate = useLoad(
    async (options) => {
      await new Promise((resolve) => setTimeout(resolve, TYPING_MS));
      return call("estimateEvaluation", { dataset, settings: settingsOf(asked) }, options);
    },
    [dataset, asked],
  );
  // The same form, sent again, must not start a second run.
  const idempotencyKey = useMemo(newIdempotencyKey, [values]);

  async function start({ model = "", checkpoint = "" }: Values): Promise<void> {
    if (!isPosted) {
      const serving = { endpoints: listIn(endpoints), servedModel, apiKeyEnv };
      refuseProblems("SERVING_INVALID", "the endpoints", (await call("checkEndpoints", { model, serving })).problems);
      await call("createCheckpoint", { model, name: checkpoint, serving, skipSuite: true });
    }
    const request = { model, checkpoint, dataset, settings: settingsOf(asked), spendingCap: numberIn(cap) };
    go(href(["evaluations", (await call("createEvaluation", request, { idempotencyKey })).id]));
  }

  const text = (
    name: string,
    label: string,
    more: { hint?: string; placeholder?: string; required?: boolean } = {},
  ): VNode => (
    <Field key={name} label={label} hint={more.hint}>
      <input name={name} defaultValue={query[name]} placeholder={more.placeholder} required={more.required} />
    </Field>
  );
  const count = (name: string, label: string, placeholder: string): VNode => (
    <Field key={name} label={label}>
      <input name={name} type="number" min={0} defaultValue={query[name]} placeholder={placeholder} />
    </Field>
  );
  return (
    <Form action={useAction()} submit="Start" disabled={!estimate.value} onChange={setValues} onSubmit={start}>
      <section>
        <h2>Checkpoint</h2>
        <div class="fields">
          <Suggesting name="model" label="Model" initial={query.model} known={models} />
          <Suggesting name="checkpoint" label="Checkpoint name" initial={query.checkpoint} known={checkpoints} />
        </div>
        {isPosted ? (
          <p class="note muted">This checkpoint has been posted. Its server and its stored replies are used.</p>
        ) : (
          <div class="fields">
            {text("endpoints", "Endpoints", {
              placeholder: "http://localhost:8000/v1",
              hint: "One URL for each replica, with commas between.",
              required: true,
            })}
            {text("servedModel", "Served as", { placeholder: model, hint: "The name that the server knows it by." })}
            {text("apiKeyEnv", "Key variable", { hint: "The variable on this server that holds its API key, if any." })}
          </div>
        )}
      </section>
      <section>
        <h2>What to ask</h2>
        <div class="fields">
          <Select
            label="Dataset"
            name="dataset"
            value={dataset}
            options={datasets.map(({ id, name, items }) => [id, `${name} (${counted(items, "item")})`])}
          />
          <Select label="Protocol" name="protocol" value={asked.protocol} options={PROTOCOLS} />
        </div>
        <div class="fields short">
          {flagsOf(asked).map(({ takes, form: { field, label, placeholder = "" } }) =>
            typeof takes !== "string" ? (
              <Select key={field} label={label} name={field} value={asked[field] ?? takes[0]} options={[...takes]} />
            ) : takes === "count" ? (
              count(field, label, placeholder)
            ) : (
              text(field, label, { placeholder })
            ),
          )}
          {count("limitClips", "Only this many clips", "all")}
          {count("seed", "Seed", "0")}
        </div>
        <details>
          <summary>More settings</summary>
          <div class="fields">
            <Field label="Other settings, as JSON" hint="Any field of `Settings` in openapi.json.">
              <textarea name="more" rows={3} defaultValue={query.more} placeholder='{"maxTokens": 64}' />
            </Field>
            <Field label="Spending cap" hint="It pauses at this cost. The checkpoint needs a price.">
              <input name="cap" type="number" min={0} step="any" />
            </Field>
          </div>
        </details>
      </section>
      <section class="cost" aria-live="polite">
        <h2>What it costs</h2>
        <Loaded load={estimate}>{(value) => <Cost estimate={value} />}</Loaded>
      </section>
    </Form>
  );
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

/** The chosen protocol's settings that the form has a field for. */
function flagsOf({ protocol }: Values): Required<SettingFlag>[] {
  const { flags = [] } = VIEWS[protocol as Protocol] ?? {};
  return flags.filter((flag): flag is Required<SettingFlag> => flag.form !== undefined);
}

function settingsOf(values: Values): RequestOf<"estimateEvaluation">["settings"] {
  const { protocol, limitClips, seed, more = "{}" } = values;
  const own = flagsOf(values).map(({ takes, form: { field } }) => {
    const text = values[field];
    return [field, takes === "count" ? numberIn(text) : takes === "texts" ? listIn(text) : text];
  });
  return {
    protocol: protocol as Protocol,
    ...Object.fromEntries(own),
    limitClips: numberIn(limitClips),
    seed: numberIn(seed),
    ...objectIn(more, "The other settings"),
  };
}
