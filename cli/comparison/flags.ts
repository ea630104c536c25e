import type { Command } from "commander";
import { MOST_FLIPS_LISTED } from "../../core/comparison/flips.ts";
import { setting } from "../flags/flags.ts";
import { wholeNumber } from "../flags/option-parsers.ts";

export interface GateOptions {
  gate?: string;
  commonPart?: boolean;
  advisory?: boolean;
  maxFlips?: number;
  junit?: string;
  markdown?: string;
}

export function addGateFlags(command: Command): Command {
  return command
    .addOption(setting("--gate <file>", "rules as YAML or JSON, in place of the default gate"))
    .option("--common-part", "where dataset or settings differ, compare what is common")
    .option("--advisory", "give the verdict, but keep it out of the exit code")
    .option("--max-flips <n>", "the most flipped items in the JSON (default: 100)", wholeNumber(0, MOST_FLIPS_LISTED))
    .option("--junit <file>", "also write the verdict as JUnit XML")
    .option("--markdown <file>", "also write the comparison as Markdown");
}
