import type { VNode } from "preact";
import { call, type RequestOf } from "../api.ts";
import { go, href } from "../location.ts";
import { type Control, readControls, type Values } from "../parts/control.ts";
import { FormButton } from "../parts/dialog-button.tsx";
import { Controls } from "../parts/forms.tsx";
import { readServing, ServingFields } from "../settings/fields.tsx";

const USUAL: Control[] = [
  { field: "name", label: "Checkpoint name", takes: "text", required: true },
  { field: "step", label: "Step", takes: "count", hint: "It orders the model's checkpoints." },
];
const RARE: Control[] = [
  { field: "weights.launcher", label: "Launcher", takes: "text", hint: "In place of endpoints: it starts a server." },
  { field: "weights.path", label: "Path of the weights", takes: "text" },
  { field: "parent", label: "Parent", takes: "text", placeholder: "The step before" },
  { field: "labels", label: "Labels", takes: "pairs", placeholder: "lr=1e-5" },
  { field: "skipSuite", label: "Do not run the suite", takes: "nothing" },
];

export function PostButton({ model }: { model: string }): VNode {
  async function post(values: Values): Promise<void> {
    const request = readControls<RequestOf<"createCheckpoint">>([...USUAL, ...RARE], values);
    const { name } = await call("createCheckpoint", { ...request, model, serving: readServing(values) });
    go(href(["models", model, "checkpoints", name]));
  }
  return (
    <FormButton label="Post a checkpoint" class="primary" needs="createCheckpoint" submit="Post" onSubmit={post}>
      <p>The model's suite runs on it, and gives a verdict.</p>
      <Controls of={USUAL} />
      <ServingFields />
      <details>
        <summary>More about the checkpoint</summary>
        <Controls of={RARE} />
      </details>
    </FormButton>
  );
}
