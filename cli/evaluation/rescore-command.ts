import { Command } from "commander";
import { FramegaugeError } from "../../core/base/errors.ts";
import type { RescoreEvaluationRequest } from "../../protos/types.ts";
import { addOutputFlags, addPlaceFlags, type OutputOptions, type PlaceOptions, setting } from "../flags/flags.ts";
import { addJudgeFlags, type RoleOptions, registerRoles } from "./role-flags.ts";
import { words } from "./settings-flags.ts";

type Options = Omit<RescoreEvaluationRequest, "id"> & RoleOptions & PlaceOptions & OutputOptions;

export function rescoreCommand(): Command {
  const command = new Command("rescore")
    .description("score an evaluation's open-ended replies by another metric or judge, without calling its model")
    .argument("<id>")
    .addOption(setting("--metric <name>", "how replies are scored").choices(words("Metric")));
  return addOutputFlags(addPlaceFlags(addJudgeFlags(command))).action(rescore);
}

async function rescore(id: string, options: Options): Promise<void> {
  const { metric, judge, rubric, judgeMaxTokens } = options;
  const scoring = { metric, judge, rubric, judgeMaxTokens };
  if (Object.values(scoring).every((value) => value === undefined)) {
    throw new FramegaugeError("invalid", "USAGE", "Say what is to change: --metric, --judge or --rubric.");
  }
  const { withConnection } = await import("../connection/connection.ts");
  const { checkOutputs, conclude, follow } = await import("./results.ts");
  await checkOutputs(options, []);
  await withConnection(options, async (connection) => {
    await registerRoles(connection.api, options, scoring);
    const evaluation = await connection.api.rescoreEvaluation({ id, ...scoring });
    await conclude(connection, await follow(connection, evaluation), options);
  });
}
