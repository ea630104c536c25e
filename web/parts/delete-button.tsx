import type { VNode } from "preact";
import { counted, someOf } from "../../core/base/wording.ts";
import type { Deletion } from "../../protos/types.ts";
import { call, type RequestOf } from "../api.ts";
import { useLoad } from "../loading.ts";
import { go } from "../location.ts";
import { DialogButton, OwnForm } from "./dialog-button.tsx";
import { Loaded } from "./states.tsx";

type Deleting = `delete${"Evaluation" | "Sweep" | "Checkpoint" | "Model" | "Dataset" | "ProbeBuild"}`;

interface DeleteProps<Method extends Deleting> {
  method: Method;
  request: RequestOf<Method>;
  name: string;
  /** The page to show afterwards. */
  returnTo: string;
}

/** Shows all that would go, or what stands in the way, before it deletes anything. */
export function DeleteButton<Method extends Deleting>(props: DeleteProps<Method>): VNode {
  return (
    <DialogButton label="Delete" title={`Delete ${props.name}?`} needs={props.method} class="danger">
      {() => <Confirmation {...props} />}
    </DialogButton>
  );
}

function Confirmation({ method, request, name, returnTo }: DeleteProps<Deleting>): VNode {
  // These two take nothing else with them.
  const alone = { deleteEvaluation: { evaluations: [name] }, deleteProbeBuild: { probeBuilds: [name] } }[
    method as string
  ];
  const whole = alone ? request : { ...request, cascade: true };
  const plan = useLoad<Partial<Deletion>>(
    async (options) => alone ?? call(method, { ...whole, dryRun: true }, options),
    [request],
  );
  const remove = (): Promise<void> => call(method, whole).then(() => go(returnTo));
  return (
    <Loaded load={plan}>
      {(deletion) => (
        <OwnForm submit="Delete for good" onSubmit={remove}>
          <p>This cannot be undone. It deletes:</p>
          <ul class="plain-list">
            {linesOf(deletion).map((line) => (
              <li>{line}</li>
            ))}
          </ul>
        </OwnForm>
      )}
    </Loaded>
  );
}

function linesOf({
  models = [],
  checkpoints = [],
  datasets = [],
  sweeps = [],
  evaluations = [],
  probeBuilds = [],
}: Partial<Deletion>): string[] {
  const kinds: [noun: string, names: string[], contents?: string][] = [
    ["model", models, "suite"],
    ["checkpoint", checkpoints.map(({ checkpoint }) => checkpoint), "stored replies and verdicts"],
    ["dataset", datasets],
    ["sweep", sweeps],
    ["evaluation", evaluations, "reports, trials and comparisons"],
    ["probe build", probeBuilds, "questions and reviews"],
  ];
  return kinds.flatMap(([noun, names, contents]) =>
    names.length > 0
      ? `${counted(names.length, noun)}${contents ? `, with the ${contents}` : ""}: ${someOf(names)}`
      : [],
  );
}
