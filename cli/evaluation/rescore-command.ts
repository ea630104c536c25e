import { Command } from "commander";
import { FramegaugeError } from "../../core/base/errors.ts";
import type { RescoreEvaluationRequest } from "../../protos/types.ts";
import { addOutputFlags, addPlaceFlags, type OutputOptions, type PlaceOptions, setting } from "../flags/flags.ts";
import { positiveNumber } from "../flags/option-parsers.ts";
import { addJudgeFlags, type RoleOptions, registerRoles } from "./role-flags.ts";
import { words } from "./settings-flags.ts";

type Options = Omit<RescoreEvaluationRequest, "id"> & RoleOptions & PlaceOptions & OutputOptions;

export function rescoreCommand(): Command {
  const command = new Command("rescore")
    .description(
      "read an evaluation's choices again, or score its open-ended replies by another metric or judge; no model is called",
    )
    .argument("<id>")
    .addOption(setting("--metric <name>", "how replies are scored").choices(words("Metric")))
    .option("--spending-cap <amount>", "pause once the evaluation has cost this much in all", positiveNumber);
  return addOutputFlags(addPlaceFlags(addJudgeFlags(command))).action(rescore);
}

async function rescore(id: string, options: Options): Promise<void> {
  const { metric, judge, rubric, judgeMaxTokens } = options;
  const scoring = { metric, judge, rubric, judgeMaxTokens };
  const { withConnection } = await import("../connection/connection.ts");
  const { checkOutputs, conclude, follow } = await import("./results.ts");
  await checkOutputs(options, []);
  await withConnection(options, async (connection) => {
    const { settings } = await connection.api.getEvaluation({ id });
    if (settings.metric && Object.values(scoring).every((value) => value === undefined)) {
      throw new FramegaugeError("invalid", "USAGE", "Say what is to change: --metric, --judge or --rubric.");
    }
    await registerRoles(connection.api, options, scoring);
    const { spendingCap } = options;
    const started = await connection.api.rescoreEvaluation({ id, ...scoring, spendingCap });
    // Repeating the command changes nothing else, and is the way to raise a cap.
    const evaluation = started.paused ? await connection.api.setSpendingCap({ id, spendingCap }) : started;
    await conclude(connection, await follow(connection, evaluation), options);
  });
}
