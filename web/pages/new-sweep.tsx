import type { VNode } from "preact";
import type { Context } from "../../protos/types.ts";
import { call, newIdempotencyKey } from "../api.ts";
import { go, href } from "../location.ts";
import { type Control, readControls, under, type Values } from "../parts/control.ts";
import { FormButton } from "../parts/dialog-button.tsx";
import { datasetOptions, useDatasets } from "../parts/evaluation-table.tsx";
import { Controls, Select } from "../parts/forms.tsx";
import { CAP } from "../settings/controls.ts";
import { readSettings, SettingsFields } from "../settings/fields.tsx";

const AXES: Control[] = [
  { field: "model", label: "Model", takes: "text", required: true },
  {
    field: "checkpoints",
    label: "Checkpoints",
    takes: "texts",
    required: true,
    hint: "Posted ones, with commas between.",
  },
  { field: "lengths", label: "Context lengths", takes: "counts", placeholder: "5, 10, 20" },
  { field: "contexts", label: "Contexts", takes: "texts", placeholder: "multi-video, long-text" },
  CAP,
];
type Axes = { model: string; checkpoints: string[]; lengths?: number[]; contexts?: Context[]; spendingCap?: number };

export function NewSweep(): VNode {
  const datasets = useDatasets().value ?? [];
  async function start(values: Values): Promise<void> {
    const { model, checkpoints, lengths = [], contexts, spendingCap } = readControls<Axes>(AXES, values);
    const request = {
      dataset: values.dataset ?? "",
      settings: readSettings(under("settings.", values)),
      checkpoints: checkpoints.map((checkpoint) => ({ model, checkpoint })),
      axes: { lengths: lengths.map((positions) => ({ positions })), contexts },
      spendingCap,
    };
    go(href(["sweeps", (await call("createSweep", request, { idempotencyKey: newIdempotencyKey() })).id]));
  }
  return (
    <FormButton label="New sweep" class="primary" needs="createSweep" submit="Start" onSubmit={start}>
      <Controls of={AXES} />
      <SettingsFields initial={{}} prefix="settings.">
        <Select label="Dataset" name="dataset" options={datasetOptions(datasets)} value={undefined} required />
      </SettingsFields>
    </FormButton>
  );
}
