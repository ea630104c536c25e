import type { VNode } from "preact";
import { counted } from "../../core/base/wording.ts";
import type { ProbeBuild } from "../../protos/types.ts";
import { Section, Table } from "../../views/html/parts.tsx";
import { inAppWords } from "../advice.ts";
import { call, listAll, newIdempotencyKey, type RequestOf } from "../api.ts";
import { pollingMs, useLoad } from "../loading.ts";
import { go, href } from "../location.ts";
import { type Control, readControls, type Values } from "../parts/control.ts";
import { FormButton } from "../parts/dialog-button.tsx";
import { Controls } from "../parts/forms.tsx";
import { StateBadge, shortId, Time, whole } from "../parts/labels.tsx";
import { Loaded } from "../parts/states.tsx";
import { CAP, roleControls } from "../settings/controls.ts";

const CONTROLS: Control[] = [
  { field: "name", label: "Build name", takes: "text", required: true },
  { field: "videos", label: "Footage", takes: "text", required: true, hint: "A folder on the server." },
  ...roleControls("captioner", "Captioner"),
  ...roleControls("writer", "Writer"),
  ...roleControls("checker", "Checker"),
  CAP,
];

async function start(values: Values): Promise<void> {
  const request = readControls<RequestOf<"createProbeBuild">>(CONTROLS, values);
  go(
    href(["datasets", "builds", (await call("createProbeBuild", request, { idempotencyKey: newIdempotencyKey() })).id]),
  );
}

export function ProbeBuilds(): VNode {
  const load = useLoad(
    (options) => listAll("listProbeBuilds", {}, (page) => page.builds, options),
    [],
    (builds) => pollingMs(builds.some(({ state }) => state === "running")),
  );
  const caption = "Models write questions about your videos, and you review them.";
  const cellsOf = (build: ProbeBuild): VNode[] => [
    <>
      <a href={href(["datasets", "builds", build.id])}>{build.name}</a> <small class="muted">{shortId(build.id)}</small>
    </>,
    <StateBadge state={build.state} />,
    <BuildStanding build={build} />,
    <Time at={build.createTime} />,
  ];
  return (
    <Section title="Candidate probes" caption={caption}>
      <div class="actions">
        <FormButton label="Build probes" needs="createProbeBuild" submit="Start" onSubmit={start}>
          <Controls of={CONTROLS} />
        </FormButton>
      </div>
      <Loaded load={load}>
        {(builds) =>
          builds.length > 0 && (
            <Table
              title="Probe builds"
              class="list"
              columns={["Build", "State", "Progress", "Started"]}
              rows={builds.map((build) => ({ cells: cellsOf(build) }))}
            />
          )
        }
      </Loaded>
    </Section>
  );
}

export function BuildStanding({ build }: { build: ProbeBuild }): VNode {
  const { state, step, waitingFor, failure, calls, callsDone, candidates, accepted, edited, rejected } = build;
  if (state === "completed") {
    return <>{`${whole(accepted + edited + rejected)} of ${counted(candidates, "question")} reviewed`}</>;
  }
  if (state !== "running") return <small class="muted">{failure?.message}</small>;
  return (
    <div class="progress">
      <progress max={calls} value={callsDone} aria-label="Calls done" />
      <span>
        {[step && `Step: ${step}`, `${whole(callsDone)} of ${counted(calls, "call")} so far`]
          .filter(Boolean)
          .join(" · ")}
      </span>
      {waitingFor && <span class="muted">Waiting for {inAppWords(waitingFor)}</span>}
    </div>
  );
}
