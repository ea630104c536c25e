import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { at } from "../../core/base/collections.ts";
import type { GridRow } from "../../protos/types.ts";
import { outcomeAt, scoreAt } from "../../views/model/item-grid.ts";
import { Mark } from "../parts/outcomes.tsx";

/** Every row is this high, so that only those on the screen need exist. */
const ROW_PIXELS = 46;
const SPARE_ROWS = 8;
const PAGE_ROWS = 10;
const ACTIVE = "active-cell";

const MOVES: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-PAGE_ROWS, 0],
  PageDown: [PAGE_ROWS, 0],
  Home: [-Infinity, 0],
  End: [Infinity, 0],
};

interface GridTableProps {
  conditions: string[];
  rows: GridRow[];
  /** The trial that is open, which the cursor follows. */
  opened: { item: string | undefined; at: string | undefined };
  onOpen(row: GridRow, column: number): void;
}

export function GridTable({ conditions, rows, opened, onOpen }: GridTableProps): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [topRow, setTopRow] = useState(0);
  const [cursor, setCursor] = useState({ row: 0, column: 0 });
  const hasMoved = useRef(false);
  const first = Math.max(0, Math.min(topRow, rows.length - 1) - SPARE_ROWS);
  const end = Math.min(rows.length, topRow + Math.ceil(innerHeight / ROW_PIXELS) + SPARE_ROWS);

  function moveTo(row: number, column: number): void {
    const within = (value: number, length: number): number => Math.max(0, Math.min(length - 1, value));
    const next = { row: within(row, rows.length), column: within(column, conditions.length) };
    const view = scroller.current as HTMLDivElement;
    // The header lies over the first row of the view.
    const lowest = (next.row + 2) * ROW_PIXELS - view.clientHeight;
    view.scrollTop = Math.min(Math.max(view.scrollTop, lowest), next.row * ROW_PIXELS);
    setTopRow(Math.floor(view.scrollTop / ROW_PIXELS));
    setCursor(next);
    hasMoved.current = true;
  }
  const openedRow = opened.item === undefined ? -1 : rows.findIndex(({ item }) => item === opened.item);
  // Moves the cursor only when a different trial is opened.
  useLayoutEffect(() => {
    if (openedRow >= 0) moveTo(openedRow, conditions.indexOf(opened.at ?? ""));
  }, [openedRow, opened.at]);
  useLayoutEffect(() => {
    if (hasMoved.current) document.getElementById(ACTIVE)?.scrollIntoView({ block: "nearest", inline: "nearest" });
    hasMoved.current = false;
  });

  function onKeyDown(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    const row = rows[cursor.row];
    if (event.altKey || event.metaKey) return;
    if (move) moveTo(cursor.row + move[0], cursor.column + move[1]);
    else if (row && (event.key === "Enter" || event.key === " ")) onOpen(row, cursor.column);
    else return;
    event.preventDefault();
  }

  const cell = (index: number, column: number): VNode => {
    const row = at(rows, index);
    const isActive = index === cursor.row && column === cursor.column;
    return (
      // biome-ignore lint/a11y/useKeyWithClickEvents: the grid takes the keys
      <td id={isActive ? ACTIVE : undefined} onClick={() => onOpen(row, column)}>
        <Mark outcome={outcomeAt(row, column)} score={scoreAt(row, column)} />
      </td>
    );
  };
  const padding = { paddingTop: `${first * ROW_PIXELS}px`, paddingBottom: `${(rows.length - end) * ROW_PIXELS}px` };
  return (
    <div
      class={conditions.some(({ length }) => length > 5) ? "grid named" : "grid"}
      ref={scroller}
      style={{ "--row": `${ROW_PIXELS}px`, "--columns": conditions.length }}
      onScroll={({ currentTarget }) => setTopRow(Math.floor(currentTarget.scrollTop / ROW_PIXELS))}
    >
      <table
        // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA's pattern for a table with a cursor
        role="grid"
        tabIndex={0}
        aria-label="Items by conditions"
        aria-rowcount={rows.length + 1}
        aria-activedescendant={cursor.row >= first && cursor.row < end ? ACTIVE : undefined}
        onKeyDown={onKeyDown}
      >
        <thead>
          <tr aria-rowindex={1}>
            {["Item", ...conditions].map((name) => (
              <th scope="col">{name.replace(/(?=[@/])/g, "\u200b")}</th>
            ))}
          </tr>
        </thead>
        <tbody style={padding}>
          {rows.slice(first, end).map((row, offset) => (
            <tr key={row.item} aria-rowindex={first + offset + 2}>
              <th scope="row" title={row.question}>
                <span>{row.question}</span>
                <small class="muted">
                  {row.item} · {row.task}
                </small>
              </th>
              {conditions.map((_, column) => cell(first + offset, column))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
