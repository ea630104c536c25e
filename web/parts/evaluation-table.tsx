import type { VNode } from "preact";
import { counted } from "../../core/base/wording.ts";
import { METRIC_NAMES } from "../../core/scoring/open-ended/metrics.ts";
import type { Dataset, Evaluation, Settings } from "../../protos/types.ts";
import { Table } from "../../views/html/parts.tsx";
import { viewOf } from "../../views/protocols/index.ts";
import { listAll } from "../api.ts";
import { type Load, useLoad } from "../loading.ts";
import { href } from "../location.ts";
import type { Option } from "./forms.tsx";
import { StateBadge, shortId, Time } from "./labels.tsx";
import { ProgressSummary } from "./progress.tsx";

export function describeSettings(settings: Settings): string {
  const { captioner, metric } = settings;
  return [viewOf(settings).describeSettings(settings), captioner && "from captions", metric && METRIC_NAMES[metric]]
    .filter(Boolean)
    .join(" · ");
}

export function useDatasets(): Load<Dataset[]> {
  return useLoad((options) => listAll("listDatasets", {}, (page) => page.datasets, options), []);
}

/** Gives a dataset's name for its id, and the id until the names have come. */
export function useDatasetNames(): (id: string) => string {
  const { value } = useDatasets();
  return (id) => value?.find((dataset) => dataset.id === id)?.name ?? id;
}

export function datasetOptions(datasets: Dataset[]): Option[] {
  return datasets.map(({ id, name, items }) => {
    const isShared = datasets.some((other) => other.name === name && other.id !== id);
    return [id, `${name} (${counted(items, "item")}${isShared ? `, ${shortId(id)}` : ""})`];
  });
}

export function isUnderWay({ reportReady }: { reportReady: boolean }): boolean {
  return !reportReady;
}

export function EvaluationTable({ evaluations }: { evaluations: Evaluation[] }): VNode {
  const datasetName = useDatasetNames();
  const rows = evaluations.map((evaluation) => {
    const { id, model, checkpoint, dataset, settings } = evaluation;
    return {
      key: id,
      cells: [
        <>
          <a href={href(["evaluations", id])}>
            {model} @ {checkpoint}
          </a>
          <small class="muted">{shortId(id)}</small>
        </>,
        <>
          {datasetName(dataset)}
          <small class="muted">{describeSettings(settings)}</small>
        </>,
        <StateBadge {...evaluation} />,
        <ProgressSummary of={evaluation} />,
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
