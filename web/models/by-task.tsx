import type { VNode } from "preact";
import { formatScore } from "../../core/base/wording.ts";
import { Note, Section, Table } from "../../views/html/parts.tsx";
import { listAll } from "../api.ts";
import { useLoad } from "../loading.ts";
import { href } from "../location.ts";
import { Badge } from "../parts/labels.tsx";
import { Loaded } from "../parts/states.tsx";

/** Reading it takes every trial of every checkpoint, so it is read again only when there is another. */
export function ByTask({ model, entry, checkpoints }: { model: string; entry: string; checkpoints: number }): VNode {
  const load = useLoad(
    (options) => listAll("getHistory", { model, by: "task", pageSize: 20 }, ({ points }) => points, options),
    [model, checkpoints],
  );
  return (
    <Section title="By task" caption="Mean accuracy, with the latest checkpoint first.">
      <Loaded load={load}>
        {(points) => {
          const series = points.flatMap(({ checkpoint, reports }) => {
            const breakdown = reports.find((report) => report.entry === entry)?.breakdown;
            return breakdown ? { checkpoint, ...breakdown } : [];
          });
          const tasks = [...new Set(series.flatMap(({ groups }) => groups.map(({ group }) => group)))].sort();
          const rows = tasks.map((task) => {
            const figures = series.map(({ groups }) => groups.find(({ group }) => group === task));
            const first = series[figures.findIndex((own) => own?.slipped)]?.checkpoint;
            const slip = first ? (
              <>
                <a href={href(["models", model, "checkpoints", first])}>{first}</a>{" "}
                {!figures.at(-1)?.slipped && <Badge tone="plain">not now</Badge>}
              </>
            ) : (
              "never"
            );
            const scores = figures.map((own) => `${own?.slipped ? "▼ " : ""}${formatScore(own?.accuracy, 1)}`);
            return { cells: [task, slip, ...scores.reverse()], marked: figures.at(-1)?.slipped };
          });
          const reference = series.at(-1)?.reference;
          return (
            <>
              <Table
                title="By task"
                class="findings words-2"
                columns={["Task", "First slipped at", ...series.map(({ checkpoint }) => checkpoint).reverse()]}
                rows={rows}
              />
              {reference && <Note>▼ marks a clear loss against {reference}.</Note>}
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}
