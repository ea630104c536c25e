import type { BoardRow, Report, Settings } from "../../protos/types.ts";
import type { Filter } from "./item-grid.ts";

/** A protocol's text for display. It imports no chart library and no Preact, since every command loads it. */
export interface ProtocolView {
  /** What it finds out, in a few words. */
  question: string;
  /** Completes "The protocol and its figures are those of …". */
  source: string;
  flags: SettingFlag[];
  title(report: Report): string;
  /** What a report is based on, besides its dataset and items. */
  basis(report: Report): string[];
  /** A report's finding in a word or two. `kind` is a CSS class. */
  verdict?(report: Report): { name: string; kind: string } | undefined;
  describeSettings(settings: Settings): string;
  /** The charts of a model's page. The first represents the model in a list. */
  drift: DriftFigure[];
  /** In place of a column for each of its metrics. */
  leaderboard?: { columns: Record<string, (row: BoardRow) => string>; textColumns: number; note: string };
  itemFilters?(conditions: string[]): Filter[];
}

/** A flag of `run`, which sets the field of `Settings` that has its name. */
export interface SettingFlag {
  /** As commander takes it, such as `--positions <n>`. */
  flag: string;
  description: string;
  /** A list names the choices. */
  takes: "count" | "counts" | "text" | "texts" | "size" | "nothing" | readonly string[];
  /** The web app's form has it too. */
  form?: { field: keyof Settings; label: string; placeholder?: string };
}

/** A metric of the history, by its name among the flat metrics. */
export interface DriftFigure {
  metric: string;
  title: string;
  unit: string;
  /** What its `_noise` metric means, if it has one. */
  noise?: string;
  /** It is a change, so 0 is drawn. */
  change?: true;
}
