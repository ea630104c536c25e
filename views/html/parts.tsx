import type { ComponentChildren, VNode } from "preact";
import { toChildArray } from "preact";
import { useContext } from "preact/hooks";
import type { Report } from "../../protos/types.ts";
import type { Chart, LegendEntry } from "../charts/chart.ts";
import type { TextTable } from "../model/text-table.ts";
import { MediumContext } from "./medium.ts";

interface SectionProps {
  title: string;
  caption?: ComponentChildren;
  class?: string;
  children?: ComponentChildren;
}

export function Section({ title, caption, class: kind, children }: SectionProps): VNode {
  return (
    <section class={kind}>
      <h2>{title}</h2>
      {caption && (
        <p class="muted">
          <Advice>{caption}</Advice>
        </p>
      )}
      {children}
    </section>
  );
}

/** Our own sentences. Never put a reply or a question in it. */
export function Advice({ children }: { children: ComponentChildren }): VNode {
  const { reword } = useContext(MediumContext);
  return <>{toChildArray(children).map((child) => (typeof child === "string" ? reword(child) : child))}</>;
}

export function Note({ children }: { children: ComponentChildren }): VNode {
  return (
    <p class="note muted">
      <Advice>{children}</Advice>
    </p>
  );
}

export function Figure({ chart }: { chart: Chart }): VNode {
  const { Drawing } = useContext(MediumContext);
  return (
    <figure>
      <Drawing chart={chart} />
      {chart.legend.length > 0 && (
        <ul class="legend note muted">
          {chart.legend.map((entry) => (
            <li key={entry.label}>
              <Swatch {...entry} />
              {entry.label}
            </li>
          ))}
        </ul>
      )}
    </figure>
  );
}

const SWATCHES: Record<LegendEntry["mark"], { d: string; opacity?: number }> = {
  dot: { d: "M5 6a5 5 0 1 0 10 0a5 5 0 1 0-10 0" },
  diamond: { d: "M10 0l6 6-6 6-6-6z" },
  square: { d: "M5 1h10v10h-10z" },
  line: { d: "M0 5h20v2.5h-20z" },
  dashed: { d: "M0 5h5v2h-5zM7.5 5h5v2h-5zM15 5h5v2h-5z" },
  interval: { d: "M7 0h6v12h-6z", opacity: 0.3 },
  band: { d: "M0 0h20v12h-20z", opacity: 0.12 },
};

function Swatch({ mark, colour }: LegendEntry): VNode {
  return (
    <svg width="20" height="12" aria-hidden="true">
      <path fill={colour} {...SWATCHES[mark]} />
    </svg>
  );
}

/** Lets a table scroll sideways, by keyboard too. */
export function Scrolling({ title, children }: { title: string; children: ComponentChildren }): VNode {
  const { Sheet } = useContext(MediumContext);
  return (
    <Sheet title={title}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must take the focus */}
      <div class="scroll" tabIndex={0}>
        {children}
      </div>
    </Sheet>
  );
}

export interface Row {
  /** The first one names the row. */
  cells: ComponentChildren[];
  /** Shown in bold. */
  marked?: boolean;
  /** For a row whose cells hold state. */
  key?: string;
}

interface TableProps {
  /** Names the file when the table is downloaded. */
  title: string;
  columns: string[];
  rows: Row[];
  class?: string;
}

export function Table({ title, columns, rows, class: kind = "findings" }: TableProps): VNode {
  return (
    <Scrolling title={title}>
      <table class={kind}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th scope="col">{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ cells: [name, ...cells], marked, key }) => (
            <tr key={key} class={marked ? "marked" : undefined}>
              <th scope="row">
                <div class="name">{name}</div>
              </th>
              {cells.map((cell) => (
                <td>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scrolling>
  );
}

export interface Headline {
  name: string;
  value: string;
  beside?: string | undefined;
  meaning?: string;
}

/** A row of large numbers. */
export function Headlines({ figures }: { figures: Headline[] }): VNode {
  return (
    <dl class="figures">
      {figures.map(({ name, value, beside, meaning }) => (
        <div>
          <dt>{name}</dt>
          <dd class="value">{value}</dd>
          {beside && <dd class="beside">{beside}</dd>}
          {meaning && <dd class="meaning">{meaning}</dd>}
        </div>
      ))}
    </dl>
  );
}

export type Fact = [name: string, value: ComponentChildren];

/** Leaves out those that are undefined. */
export function Facts({ facts }: { facts: Fact[] }): VNode {
  return (
    <dl class="facts">
      {facts.flatMap(([name, value]) => (value === undefined ? [] : [<dt>{name}</dt>, <dd>{value}</dd>]))}
    </dl>
  );
}

export function PlainTable({ table: { title = "Table", columns, rows } }: { table: TextTable }): VNode | null {
  return rows.length === 0 ? null : <Table title={title} columns={columns} rows={rows.map((cells) => ({ cells }))} />;
}

/** A protocol's part of a report's page. */
export interface ProtocolPage {
  Sections(props: { report: Report }): VNode | null;
  /** The one chart that represents a report. */
  chart(report: Report): Chart | undefined;
}
