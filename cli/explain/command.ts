import { Command } from "commander";
import { count, list } from "../evaluation/settings-flags.ts";
import { addOutputFlags, addPlaceFlags } from "../flags/flags.ts";
import { collect, positiveNumber, price } from "../flags/option-parsers.ts";
import type { ExplainOptions } from "./explain.ts";

export function explainCommand(): Command {
  const command = new Command("explain")
    .description(
      "say why a position run's model loses accuracy in context, what helps, and how much context it can use",
    )
    .argument("<evaluation>", "the id of a finished position run")
    .option("--items <n>", "take whole clips that hold this many items (default: 300)", count)
    .option("--lengths <list>", "context lengths to try, in segments (default: those of 3,5,10,20 that fit)", (text) =>
      list(text).map(count),
    )
    .option("--dry-run", "count the cost, and call no model")
    .optionsGroup("The model:")
    .option(
      "--endpoint <url>",
      "where the same weights are served now, if they have moved; repeat it for replicas",
      collect,
    )
    .option("--price <in,out[,cached]>", "what a million tokens cost, if the run had no price", price)
    .option(
      "--spending-cap <amount>",
      "pause once the calls have cost this much (default: the run's cap)",
      positiveNumber,
    )
    .option("--skip-preflight", "do not check that the server keeps every frame; the report says so");
  return addOutputFlags(addPlaceFlags(command)).action(async (id: string, options: ExplainOptions) =>
    (await import("./explain.ts")).explain(id, options),
  );
}
