// What can be done to a checkpoint's model server.
import type { VNode } from "preact";
import { refuseProblems } from "../../core/base/errors.ts";
import type { Checkpoint, CheckpointName } from "../../protos/types.ts";
import { Advice, Table } from "../../views/html/parts.tsx";
import { call } from "../api.ts";
import { useLoad } from "../loading.ts";
import type { Values } from "../parts/control.ts";
import { DialogButton, OwnForm } from "../parts/dialog-button.tsx";
import { Badge } from "../parts/labels.tsx";
import { Loaded } from "../parts/states.tsx";
import { readServing, ServingFields } from "../settings/fields.tsx";

interface MoveProps {
  name: CheckpointName;
  submit: string;
  onMoved(): Promise<unknown>;
}

export function MoveButton(props: MoveProps): VNode {
  return (
    <DialogButton label="Change the server" needs="createCheckpoint">
      {(close) => <MoveForm {...props} onMoved={() => props.onMoved().then(close)} />}
    </DialogButton>
  );
}

function MoveForm({ name, submit, onMoved }: MoveProps): VNode {
  const load = useLoad((options) => call("getCheckpoint", name, options), [name]);
  async function move({ model, weights, ...before }: Checkpoint, values: Values): Promise<void> {
    const serving = readServing(values, before.serving);
    refuseProblems(
      "SERVING_INVALID",
      "the endpoints",
      (await call("checkEndpoints", { model, serving, weights })).problems,
    );
    await call("createCheckpoint", { model, name: before.name, serving, weights, skipSuite: true });
    await onMoved();
  }
  return (
    <Loaded load={load}>
      {(checkpoint) => (
        <OwnForm submit={submit} onSubmit={(values) => move(checkpoint, values)}>
          <p>
            It must serve the same weights. Before any trial, it is asked what it serves, and some stored calls are
            repeated.
          </p>
          <ServingFields serving={checkpoint.serving} />
        </OwnForm>
      )}
    </Loaded>
  );
}

export function DoctorButton({ checkpoint }: { checkpoint: Checkpoint }): VNode {
  return (
    <DialogButton label="Check the server" needs="diagnoseEndpoints">
      {() => <Diagnosis checkpoint={checkpoint} />}
    </DialogButton>
  );
}

const TONES = { passed: "good", warning: "unsure", fault: "bad", skipped: "plain" } as const;

function Diagnosis({ checkpoint: { model, serving } }: { checkpoint: Checkpoint }): VNode {
  const load = useLoad((options) => call("diagnoseEndpoints", { model, serving }, options), []);
  return (
    <Loaded load={load}>
      {({ endpoints }) =>
        endpoints.map(({ endpoint, checks }) => (
          <Table
            title="Checks"
            class="list"
            columns={[endpoint, "Result", "Found"]}
            rows={checks.map(({ name, result, found }) => ({
              cells: [name, <Badge tone={TONES[result]}>{result}</Badge>, <Advice>{found}</Advice>],
            }))}
          />
        ))
      }
    </Loaded>
  );
}
