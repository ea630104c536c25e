import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { isShown } from "../../core/evaluation/results.ts";
import type { Evaluation, Grid, GridRow, Outcome } from "../../protos/types.ts";
import { outcomeAt, scoreAt } from "../../views/model/item-grid.ts";
import { pages } from "../api.ts";
import { csvOf } from "../downloads.ts";
import { useLoad } from "../loading.ts";
import { openOver, type Query, setQuery } from "../location.ts";
import { Field, Select } from "../parts/forms.tsx";
import { whole } from "../parts/labels.tsx";
import { Download } from "../parts/medium.tsx";
import { Mark } from "../parts/outcomes.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { filtersOf, searched } from "./filters.ts";
import { GridTable } from "./grid-table.tsx";
import { ItemDialog } from "./item-dialog.tsx";

const REFRESH_MS = 5000;

export function Items({ evaluation, query }: { evaluation: Evaluation; query: Query }): VNode {
  const { id, reportReady } = evaluation;
  const grid = useLoad<Grid & { final: boolean }>(
    async function* (options) {
      // The first load is shown page by page. A reload waits for its last page, so that the grid does not shrink.
      const isFirst = grid.value === undefined;
      let rows: GridRow[] = [];
      for await (const page of pages("getGrid", { id }, options)) {
        rows = rows.concat(page.rows);
        if (isFirst || !page.nextPageToken) yield { ...page, rows, final: reportReady };
      }
    },
    [id, evaluation.revision],
    ({ final }) => !final && REFRESH_MS,
  );
  return (
    <Loaded load={grid}>
      {(value) =>
        value.rows.length > 0 ? (
          <FilteredGrid evaluation={evaluation} grid={value} query={query} />
        ) : (
          <Empty title="No trial has an outcome">
            {reportReady ? "Resume the evaluation to ask them." : "They appear here as the model answers."}
          </Empty>
        )
      }
    </Loaded>
  );
}

function FilteredGrid({ evaluation, grid, query }: { evaluation: Evaluation; grid: Grid; query: Query }): VNode {
  const { conditions, nextPageToken } = grid;
  const { show = "all", task, search, item, at } = query;
  const { protocol } = evaluation.settings;
  const tasks = useMemo(() => [...new Set(grid.rows.map((row) => row.task))].sort(), [grid]);
  const filters = useMemo(() => {
    const found = searched(grid.rows, task, search);
    return filtersOf(protocol, grid.conditions).map((filter) => ({ ...filter, rows: found.filter(filter.holds) }));
  }, [grid, protocol, task, search]);
  const rows = filters.find(({ name }) => name === show)?.rows ?? [];
  const cellText = (row: GridRow, column: number): string =>
    outcomeAt(row, column) === "scored" ? String(scoreAt(row, column)) : (outcomeAt(row, column) ?? "");
  const csv = (): Blob =>
    csvOf([
      ["item", "task", ...conditions],
      ...rows.map((row) => [row.item, row.task, ...conditions.map((_, column) => cellText(row, column))]),
    ]);
  const legend = (Object.keys(evaluation.outcomes) as Outcome[]).filter(
    (outcome) => evaluation.outcomes[outcome] > 0 && isShown(outcome, evaluation.outcomes),
  );
  return (
    <section class="items" aria-busy={nextPageToken !== undefined}>
      <div class="filters">
        <fieldset class="chips">
          <legend>Show</legend>
          {filters
            .filter(({ name, rows }, index) => rows.length > 0 || name === show || name === "confused" || index < 2)
            .map(({ name, meaning, rows }) => (
              <button
                key={name}
                type="button"
                title={meaning}
                aria-pressed={name === show}
                onClick={() => setQuery({ show: name })}
              >
                {name} <b>{whole(rows.length)}</b>
              </button>
            ))}
        </fieldset>
        <Select
          label="Task"
          options={[["", "All"], ...tasks]}
          value={task}
          onChange={(chosen) => setQuery({ task: chosen })}
        />
        <Field label="Search">
          <input
            type="search"
            placeholder="Item or question"
            value={search ?? ""}
            onInput={({ currentTarget }) => setQuery({ search: currentTarget.value })}
          />
        </Field>
      </div>
      {rows.length > 0 ? (
        <GridTable
          key={`${show} ${task} ${search}`}
          conditions={conditions}
          rows={rows}
          opened={{ item, at }}
          onOpen={(row, column) => openOver({ item: row.item, at: conditions[column] })}
        />
      ) : (
        <Empty title="No item matches">Choose another filter or task, or clear the search.</Empty>
      )}
      <div class="foot note muted">
        <ul class="legend">
          {legend.map((outcome) => (
            <li>
              <Mark outcome={outcome} /> {outcome}
            </li>
          ))}
          <li>
            {nextPageToken
              ? "Loading more…"
              : "Click a cell, or use the arrow keys and Enter, to see what the model saw."}
          </li>
        </ul>
        <Download title="Items" format="CSV" make={csv} />
      </div>
      {item && at && (
        <ItemDialog evaluation={evaluation} conditions={conditions} rows={rows} all={grid.rows} item={item} at={at} />
      )}
    </section>
  );
}
