import { Command, InvalidArgumentError, Option } from "commander";
import { VISIONS } from "../../calibration/ablation-plant.ts";
import { CAUSES } from "../../calibration/context-plant.ts";
import { type Curve, PATTERN_NAMES, parseCurve } from "../../calibration/curves.ts";
import type { Plant } from "../../calibration/model.ts";
import { messageOf } from "../../core/base/errors.ts";
import { REMEDIES } from "../../core/protocols/explain/conditions.ts";
import type { Cause } from "../../protos/types.ts";
import { list } from "../evaluation/settings-flags.ts";
import { wholeNumber } from "../flags/option-parsers.ts";

export function calibrationServerCommand(): Command {
  return new Command("calibration-server")
    .description("serve a model whose position bias is known, to check an evaluation against")
    .option(
      "--curve <name|list>",
      `${PATTERN_NAMES.join(", ")}, or relative scores such as 100,80,95`,
      curveOption,
      "lost-in-the-middle",
    )
    .addOption(new Option("--vision <name>", "what it can see of a clip, for an ablation").choices(VISIONS))
    .option("--causes <list>", `what shares its loss: any of ${CAUSES.join(", ")} (default: finding)`, causesOption)
    .addOption(new Option("--remedy <name>", "what wins back half of its loss").choices(Object.keys(REMEDIES)))
    .option("--context-limit <n>", "with more segments than this, it loses much more", wholeNumber(1, 100))
    .option("--port <n>", "port on the loopback address; 0 takes a free one", wholeNumber(0, 65_535), 8100)
    .option("--latency <ms>", "hold each reply back this long", wholeNumber(0, 600_000), 0)
    .action(async ({ latency, ...options }: Plant & { port: number; latency: number }) => {
      const { startCalibrationServer } = await import("../../calibration/server.ts");
      const { url, model } = await startCalibrationServer({ ...options, latencyMs: latency });
      // It keeps no state, so it needs no shutdown: it serves until a signal ends the process.
      console.log(
        `The calibration model is up, with the curve ${options.curve}. It answers the questions of ` +
          `\`framegauge probes generate\`. Ctrl+C stops it. Give \`framegauge run\`:\n\n  --endpoint ${url} --model ${model}`,
      );
    });
}

function causesOption(text: string): Cause[] {
  const named = list(text);
  const causes = CAUSES.filter((cause) => named.includes(cause));
  if (causes.length === named.length) return causes;
  throw new InvalidArgumentError(`Give one or more of ${CAUSES.join(", ")}, with commas between them.`);
}

function curveOption(text: string): Curve {
  try {
    return parseCurve(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}
