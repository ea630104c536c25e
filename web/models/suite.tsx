import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { RULE_METRIC_NAMES } from "../../core/comparison/gate/rule-metrics.ts";
import type { Dataset, Gate, GateRule, Suite, SuiteEntry } from "../../protos/types.ts";
import { Section } from "../../views/html/parts.tsx";
import { call } from "../api.ts";
import { useLoad } from "../loading.ts";
import { go, href } from "../location.ts";
import { type Control, readControls, under, type Values, valuesFor } from "../parts/control.ts";
import { OwnForm } from "../parts/dialog-button.tsx";
import { datasetOptions, useDatasets } from "../parts/evaluation-table.tsx";
import { Button, Controls, Select } from "../parts/forms.tsx";
import { Page } from "../parts/page.tsx";
import { Loaded } from "../parts/states.tsx";
import { roleControls } from "../settings/controls.ts";
import { readSettings, SettingsFields, settingsValues } from "../settings/fields.tsx";

const WHOLE: Control[] = [
  ...roleControls("baseline", "Baseline"),
  { field: "keepLatestOnly", label: "Of checkpoints that queue, evaluate only the latest", takes: "nothing" },
];
const ENTRY: Control[] = [
  { field: "name", label: "Entry name", takes: "text", required: true, placeholder: "quick" },
  { field: "everySteps", label: "Every this many steps", takes: "count", placeholder: "each checkpoint" },
];
const SWITCHES: Control[] = [
  { field: "stopEarly", label: "Stop once it has clearly failed", takes: "nothing" },
  { field: "passEarly", label: "Stop once it has clearly passed", takes: "nothing" },
  { field: "explain", label: "Explain a failure or a bias", takes: "nothing" },
];
const RULE: Control[] = [
  { field: "metric", label: "Metric", takes: RULE_METRIC_NAMES, required: true },
  { field: "tolerance", label: "Tolerance", takes: "number" },
  { field: "min", label: "At least", takes: "number" },
  { field: "max", label: "At most", takes: "number" },
  { field: "task", label: "Task", takes: "text" },
  { field: "position", label: "Position", takes: "count" },
  { field: "condition", label: "Condition", takes: "text" },
];

export function SuitePage({ model }: { model: string }): VNode {
  const suite = useLoad((options) => call("getSuite", { model }, options), [model]);
  const datasets = useDatasets();
  return (
    <Page
      title="Suite and gate"
      trail={[
        ["Models", href(["models"])],
        [model, href(["models", model])],
      ]}
      about="What runs on each checkpoint that is posted, and what it must pass."
    >
      <Loaded load={suite}>
        {(value) => <Loaded load={datasets}>{(all) => <SuiteForm suite={value} datasets={all} />}</Loaded>}
      </Loaded>
    </Page>
  );
}

function SuiteForm({ suite, datasets }: { suite: Suite; datasets: Dataset[] }): VNode {
  const { model } = suite;
  const entries = useRows<Partial<SuiteEntry>>(suite.entries);
  async function save(values: Values): Promise<void> {
    const readEntry = (own: Values): SuiteEntry => ({
      ...readControls<SuiteEntry>([...ENTRY, ...SWITCHES], own),
      dataset: own.dataset ?? "",
      settings: readSettings(under("settings.", own)),
      gate: readGate(own),
    });
    const whole = readControls<Partial<Suite>>(WHOLE, {
      ...values,
      "baseline.model": values["baseline.checkpoint"] && (values["baseline.model"] ?? model),
    });
    await call("setSuite", {
      ...whole,
      model,
      gate: readGate(values),
      entries: rowsIn("entry.", values).map(readEntry),
    });
    go(href(["models", model]));
  }
  return (
    <OwnForm needs="setSuite" submit="Save the suite" onSubmit={save}>
      {entries.rows.map(([key, entry], place) => {
        const prefix = `entry.${key}.`;
        const initial = valuesFor([...ENTRY, ...SWITCHES], entry);
        return (
          <Section key={key} title={`Entry ${place + 1}`}>
            <Controls of={ENTRY} initial={initial} prefix={prefix} />
            <SettingsFields initial={settingsValues(entry.settings)} prefix={`${prefix}settings.`}>
              <DatasetField name={`${prefix}dataset`} datasets={datasets} initial={entry.dataset} />
            </SettingsFields>
            <Controls of={SWITCHES} initial={initial} prefix={prefix} />
            <details open={entry.gate !== undefined}>
              <summary>A gate of its own</summary>
              <Rules gate={entry.gate} prefix={prefix} />
            </details>
            <p class="actions spaced">
              <Button label="Remove this entry" class="small" onClick={() => entries.remove(key)} />
            </p>
          </Section>
        );
      })}
      <p class="actions spaced">
        <Button label="Add an entry" onClick={() => entries.add({})} />
        {entries.rows.length === 0 && <span class="muted">Without one, a posted checkpoint gets no verdict.</span>}
      </p>
      <Section
        title="Gate"
        caption="Each rule lets a metric fall so many points behind, or gives it a fixed bound. Without rules, the default gate holds."
      >
        <Rules gate={suite.gate} prefix="" />
      </Section>
      <Section
        title="Baseline"
        caption="Slow drift adds up against a pinned baseline. Without one, the best earlier checkpoint stands in."
      >
        <Controls of={WHOLE} initial={valuesFor(WHOLE, suite)} />
      </Section>
    </OwnForm>
  );
}

function DatasetField({
  name,
  datasets,
  initial,
}: {
  name: string;
  datasets: Dataset[];
  initial: string | undefined;
}): VNode {
  const [chosen, setChosen] = useState(initial);
  return (
    <Select
      label="Dataset"
      name={name}
      options={datasetOptions(datasets)}
      value={chosen}
      onChange={setChosen}
      required
    />
  );
}

function Rules({ gate, prefix }: { gate: Gate | undefined; prefix: string }): VNode {
  const rules = useRows<Partial<GateRule>>(gate?.rules ?? []);
  return (
    <>
      {rules.rows.map(([key, rule]) => (
        <div key={key} class="rule">
          <Controls of={RULE} initial={valuesFor(RULE, rule)} prefix={`${prefix}rule.${key}.`} short />
          <Button label="Remove this rule" class="small" onClick={() => rules.remove(key)} />
        </div>
      ))}
      <p class="actions spaced">
        <Button label="Add a rule" class="small" onClick={() => rules.add({})} />
      </p>
    </>
  );
}

function readGate(values: Values): Gate | undefined {
  const rules = rowsIn("rule.", values).map((own) => readControls<GateRule>(RULE, own));
  return rules.length > 0 ? { rules } : undefined;
}

/** The values of each row, whose names go on from the prefix with its key. */
function rowsIn(prefix: string, values: Values): Values[] {
  const keys = new Set(Object.keys(under(prefix, values)).map((name) => name.split(".")[0]));
  return [...keys].map((key) => under(`${prefix}${key}.`, values));
}

/** Each row keeps its key, so that removing one leaves what was typed in the others. */
function useRows<Row>(initial: Row[]): { rows: [number, Row][]; add(row: Row): void; remove(key: number): void } {
  const [rows, setRows] = useState([...initial.entries()]);
  return {
    rows,
    add: (row) => setRows([...rows, [(rows.at(-1)?.[0] ?? -1) + 1, row]]),
    remove: (key) => setRows(rows.filter(([own]) => own !== key)),
  };
}
