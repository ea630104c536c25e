import type { VNode } from "preact";
import { counted } from "../../core/base/wording.ts";
import type { ProbeBuild } from "../../protos/types.ts";
import { Section, Table } from "../../views/html/parts.tsx";
import { listAll } from "../api.ts";
import { pollingMs, useLoad } from "../loading.ts";
import { href } from "../location.ts";
import { StateBadge, Time, whole } from "../parts/labels.tsx";
import { Loaded } from "../parts/states.tsx";

export function ProbeBuilds(): VNode {
  const load = useLoad(
    (options) => listAll("listProbeBuilds", {}, (page) => page.builds, options),
    [],
    (builds) => pollingMs(builds.some(({ state }) => state === "running")),
  );
  const caption = (
    <>
      <code>framegauge probes build</code> has models write questions about your videos. Review them here.
    </>
  );
  const cellsOf = (build: ProbeBuild): VNode[] => [
    <a href={href(["datasets", "builds", build.id])}>{build.name}</a>,
    <StateBadge state={build.state} />,
    <BuildStanding build={build} />,
    <Time at={build.createTime} />,
  ];
  return (
    <Section title="Candidate probes" caption={caption}>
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
      {waitingFor && <span class="muted">Waiting for {waitingFor}</span>}
    </div>
  );
}
