import { Command } from "commander";
import { addPlaceFlags } from "../flags/flags.ts";
import type { CompareOptions } from "./compare.ts";
import { addGateFlags } from "./flags.ts";

export function compareCommand(): Command {
  const command = new Command("compare")
    .description("compare two evaluations item by item; exits 10 if the gate fails, and 11 if it is inconclusive")
    .usage("[options] [baseline] <candidate>")
    .argument("<baseline>", "an evaluation's id, or a results file; a gate of fixed bounds needs none")
    .argument("[candidate]", "the same")
    .option("--json", "print the comparison as JSON");
  return addPlaceFlags(addGateFlags(command)).action(
    async (first: string, second: string | undefined, options: CompareOptions) => {
      const { runCompare } = await import("./compare.ts");
      await (second === undefined ? runCompare(undefined, first, options) : runCompare(first, second, options));
    },
  );
}
