import { Command, Option } from "commander";
import { RERUN_ITEMS } from "../../core/studies/audit/rerun.ts";
import { addPlaceFlags } from "../flags/flags.ts";
import { addPair, positiveNumber, wholeNumber } from "../flags/option-parsers.ts";
import type { AuditOptions } from "./audit.ts";

const MOST = 2 ** 31 - 1;

export function auditCommand(): Command {
  const command = new Command("audit")
    .description("say which items get worse in a long context, or with more frames")
    .argument("<id | [condition=]path...>", "an evaluation, or results files as `analyze` reads them")
    .option("--seed <n>", "decides the permutations, the folds and the cases (default: 0)", wholeNumber(0, MOST))
    .option("--where <column=value>", "of results files, audit the run with this value; repeat it for more", addPair)
    .optionsGroup("Replication, for a budget run:")
    .option("--against <id | path...>", "compare it with another run of the same budgets")
    .addOption(
      new Option("--rerun [items]", "ask this many of its items again, and compare the two runs")
        .preset(String(RERUN_ITEMS))
        .argParser(wholeNumber(1, MOST))
        .conflicts("against"),
    )
    .option("--spending-cap <amount>", "pause the rerun once it has cost this much", positiveNumber)
    .option("--skip-preflight", "start the rerun without checking the model server")
    .optionsGroup("Output:")
    .option("--json", "print the audit as JSON")
    .option("--html <file>", "also write it as a page, with the contact sheets")
    .option("--export-cases <file>", "also write a budget run's case table: csv, tsv, jsonl, xlsx or parquet");
  return addPlaceFlags(command).action(async (targets: string[], options: AuditOptions) =>
    (await import("./audit.ts")).runAudit(targets, options),
  );
}
