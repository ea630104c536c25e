import { quote } from "../../base/wording.ts";
import { budgetConditionName, TEXT } from "../../protocols/budget/conditions.ts";
import { letterIn } from "../datasets/fields.ts";
import type { Row } from "../table/row.ts";
import type { Table } from "../table/table.ts";
import type { ResultsLayout } from "./layout.ts";
import { readScore } from "./trial.ts";

const WRITTEN = {
  item: "sample_id",
  condition: "config",
  correct: "correct",
  choice: "predicted_option",
  truth: "ground_truth_option",
  model: "model",
  dataset: "split",
  source: "source_tag",
};

const CONFIG = /^([\d.]+f(?:ps)?)(?:_(\d+k))?(?:_(.+))?$/;

/** The per-item table released with Stable Curves, Unstable Items (arXiv 2608.07014). */
export const scalegridLayout: ResultsLayout = {
  marks: ["sample_id", "config", "correct"],
  translate(row: Row): Row {
    const choseNothing = row.cells.has("predicted_option") && !letterIn(row.text("predicted_option"));
    return row.translated(WRITTEN, {
      condition: conditionOf(row),
      // Video-MME numbers a video's questions 001-1, 001-2 and so on.
      clip: row.text("sample_id")?.replace(/-\d+$/, ""),
      outcome: choseNothing && readScore(row, "correct") === 0 ? "unparsed" : undefined,
    });
  },
};

function conditionOf(row: Row): string | undefined {
  const config = row.text("config")?.toLowerCase();
  if (config === undefined) return undefined;
  if (config === "textonly") return TEXT;
  const [, frames = "", pixels, tag] = CONFIG.exec(config) ?? [];
  const condition = budgetConditionName(`${frames}${pixels ? `@${pixels}` : ""}${tag ? `+${tag}` : ""}`);
  return condition ?? row.reject("config", `${quote(config)} is not like textonly, 64f_151k or 128f_input224.`);
}

/** Whether it is the paper's wide table: a row for each item, with the chosen letter under each budget. */
export function isWide(table: Table): boolean {
  return table.columns.has("sample_id") && configColumns(table).length > 0;
}

function configColumns({ columns }: Table): string[] {
  return [...columns].filter((name) => name === "textonly" || CONFIG.test(name));
}

/** As the per-item table. `answers` has each item's right letter, which the wide table lacks. */
export function lengthened(table: Table, answers: ReadonlyMap<string, string>): Table {
  const configs = configColumns(table);
  const rows = table.rows.flatMap((row) => {
    const id = row.label("sample_id") ?? "";
    const truth = answers.get(id);
    return configs.map((config) => {
      const correct = Number(letterIn(row.text(config)) === truth);
      const long = row.translated(
        { sample_id: "sample_id", predicted_option: config },
        { config, correct, ground_truth_option: truth },
      );
      if (!truth && config === configs[0]) long.reject("sample_id", `--answers has no item ${quote(id)}.`);
      return truth ? long : long.translated({ sample_id: "sample_id" }, { config, correct: "" });
    });
  });
  return { ...table, rows, columns: new Set(["sample_id", "config", "correct"]) };
}
