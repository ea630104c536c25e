import { Command, Option } from "commander";
import { numberBetween, wholeNumber } from "../flags/option-parsers.ts";
import type { PlanOptions } from "./planning.ts";

export function planCommand(): Command {
  return new Command("plan")
    .description("say how many items are needed to find a dip of a given depth, before any GPU time")
    .argument("[[condition=]path...]", "earlier results, which give the values that no flag sets")
    .requiredOption("--dip <points>", "the depth of the dip, in points of RS", numberBetween(0.1, 100))
    .addOption(
      new Option(
        "--shape <shape>",
        "a parabola between the two ends, or a fall at one position (default: middle)",
      ).choices(["middle", "one-position"]),
    )
    .option("--accuracy <percent>", "accuracy with the probe alone (default: 65)", numberBetween(1, 100))
    .option("--questions-per-clip <number>", "on average (default: 2.7)", numberBetween(1, 1000))
    .option(
      "--disagreement <percent>",
      "items on which two positions disagree by luck alone (default: 10)",
      numberBetween(0, 50),
    )
    .option("--positions <count>", "positions of the probe (default: 10)", wholeNumber(2, 100))
    .option("--json", "print the plan as JSON")
    .action(async (targets: string[], options: PlanOptions) => (await import("./planning.ts")).plan(targets, options));
}
