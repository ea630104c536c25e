import type { VNode } from "preact";
import { Table } from "../../core/pages/parts.tsx";
import { counted } from "../../core/wording.ts";
import type { Evaluation, Settings } from "../../protos/types.ts";
import { listAll } from "../api.ts";
import { useLoad } from "../loading.ts";
import { href } from "../location.ts";
import { StateBadge, Time } from "./labels.tsx";
import { Progress } from "./progress.tsx";

export function describeSettings({ protocol, context, positions = 0, budgets = [], blind }: Settings): string {
  if (protocol === "budget") return `budget: ${budgets.join(", ")}`;
  return [`position: ${context}`, counted(positions, "position"), ...(blind ? ["blind"] : [])].join(", ");
}

/** Gives a dataset's name for its id, and the id until the names have come. */
export function useDatasetNames(): (id: string) => string {
  const { value } = useLoad((options) => listAll("listDatasets", {}, (page) => page.datasets, options), []);
  return (id) => value?.find((dataset) => dataset.id === id)?.name ?? id;
}

export function isUnderWay({ reportReady }: { reportReady: boolean }): boolean {
  return !reportReady;
}

export function EvaluationTable({ evaluations }: { evaluations: Evaluation[] }): VNode {
  const datasetName = useDatasetNames();
  const rows = evaluations.map((evaluation) => {
    const { id, model, checkpoint, dataset, settings, outcomes, trialsDone, failure } = evaluation;
    const ended = [counted(trialsDone, "trial"), ...(outcomes.failed > 0 ? [`${outcomes.failed} failed`] : [])];
    return {
      key: id,
      cells: [
        <a href={href(["evaluations", id])}>
          {model} @ {checkpoint}
        </a>,
        <>
          {datasetName(dataset)}
          <small class="muted">{describeSettings(settings)}</small>
        </>,
        <StateBadge {...evaluation} />,
        isUnderWay(evaluation) ? (
          <Progress of={evaluation} />
        ) : (
          <>
            {ended.join(", ")}
            {failure && <small class="muted clamped">{failure.message}</small>}
          </>
        ),
        <Time at={evaluation.createTime} />,
      ],
    };
  });
  return (
    <Table
      title="Evaluations"
      class="list"
      columns={["Checkpoint", "Dataset", "State", "Progress", "Started"]}
      rows={rows}
    />
  );
}
