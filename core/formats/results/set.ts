import type { Problem, Provenance, Recipe, Warning } from "../../../protos/types.ts";
import { quote } from "../../base/wording.ts";
import type { TaskTotal, TrialResult } from "../../evaluation/results.ts";
import type { SourceFile } from "../source.ts";
import type { Row } from "../table/row.ts";

/** One file, or the files of a folder. */
export interface ResultSource {
  path: string;
  files: SourceFile[];
  /** Used when the `condition` column is missing. */
  condition?: string;
}

/** What one report is made from. */
export type ResultSet = { provenance: Provenance; warnings: Warning[] } & (
  | ({ kind: "trials"; results: TrialResult[] } & SetFacts)
  | { kind: "totals"; totals: TaskTotal[] }
);

export interface ReadOptions {
  /** Goes on without unusable rows, and names each in a warning. */
  skipBadRows?: boolean;
  /** Each item's right letter, for a table that holds only choices. */
  answers?: ReadonlyMap<string, string>;
}

interface SetFacts {
  recipe?: Recipe;
  /** Where the frames came from, in the file's own words. */
  source?: string;
  /** What measured the scores, in the file's own words. */
  metric?: string;
  /** One entry for each row beyond a trial's first. `results` holds each trial once. */
  duplicates?: Pick<TrialResult, "item" | "condition">[];
}

/** The sets mean nothing unless there are no problems. */
export interface Reading {
  sets: ResultSet[];
  problems: Problem[];
}

/** Pairs of a column, as `columnName` spells it, and the value that it must have. `a|b` is either. */
export type Filter = [column: string, value: string][];

export interface ReadTrial {
  row: Row;
  result: TrialResult;
}

/** Notes each row that repeats a trial of its set, or that gives an item another value in one of these fields. */
export function checkAgreement(trials: ReadTrial[], fields: ("task" | "clip" | "truth")[]): void {
  const items = new Map<string, { first: ReadTrial; rows: Map<string, Row> }>();
  for (const trial of trials) {
    const { row, result } = trial;
    if (result.item === "" || result.condition === "") continue;
    const item = items.get(result.item) ?? { first: trial, rows: new Map<string, Row>() };
    items.set(result.item, item);
    const place = (other: Row): string => `row ${other.number}${other.file === row.file ? "" : ` of ${other.file}`}`;
    const earlier = item.rows.get(result.condition);
    if (earlier) {
      row.reject("item", `${quote(result.item)} under condition ${result.condition} is also in ${place(earlier)}.`);
    } else {
      item.rows.set(result.condition, row);
    }
    for (const field of fields) {
      const [value, expected] = [result[field], item.first.result[field]];
      if (value === undefined || expected === undefined || value === expected) continue;
      row.reject(
        field,
        `The item's ${field} is ${quote(value)} here, but ${quote(expected)} in ${place(item.first.row)}.`,
      );
    }
  }
}
