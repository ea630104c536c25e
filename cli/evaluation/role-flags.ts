// The flags of an evaluation's judge and captioner.
import { readFileSync } from "node:fs";
import { type Command, InvalidArgumentError, type Option } from "commander";
import type { Api } from "../../client/methods.ts";
import { FramegaugeError, messageOf } from "../../core/base/errors.ts";
import { counted } from "../../core/base/wording.ts";
import { MODEL_ROLES, type ModelRole } from "../../core/evaluation/model-roles.ts";
import { decodeText } from "../../core/formats/table/text.ts";
import type { CheckpointName, Estimate, Price } from "../../protos/types.ts";
import { setting } from "../flags/flags.ts";
import { collect, price, wholeNumber } from "../flags/option-parsers.ts";

export type RoleOptions = Partial<
  Record<`${ModelRole}Endpoint`, string[]> &
    Record<`${ModelRole}ApiKeyEnv`, string> &
    Record<`${ModelRole}Price`, Price>
>;

const DEFAULT_CHECKPOINT = "default";
const tokens = wholeNumber(1, 2 ** 31 - 1);

export function addJudgeFlags(command: Command): Command {
  const flags = [
    ...checkpointFlags("judge", "grades replies against their references"),
    setting("--rubric <file>", "the judge's instructions, in place of the built-in ones", textOf),
    setting("--judge-max-tokens <n>", "the most tokens in the judge's reply (default: 1024)", tokens),
  ];
  return flags.reduce((own, flag) => own.addOption(flag), command);
}

export function addCaptionerFlags(command: Command): Command {
  const flags = [
    ...checkpointFlags("captioner", "describes each frame for a text model"),
    setting("--caption-prompt <text>", "what the captioner is asked of each frame"),
    setting("--caption-max-tokens <n>", "the most tokens in a caption (default: 256)", tokens),
  ];
  return flags.reduce((own, flag) => own.addOption(flag), command);
}

export function checkpointFlags(role: ModelRole, job: string): Option[] {
  return [
    setting(`--${role} <model[@checkpoint]>`, job, checkpointName),
    setting(`--${role}-endpoint <url>`, `where the ${role} is served, unless it is registered`, collect),
    setting(`--${role}-api-key-env <name>`, "the variable with that server's key"),
    setting(`--${role}-price <in,out[,cached]>`, "what a million of its tokens cost", price),
  ];
}

/** Posts a checkpoint for each model role, such as the judge or captioner, whose endpoint is given. */
export async function registerRoles(
  api: Api,
  options: RoleOptions,
  settings: Partial<Record<ModelRole, CheckpointName>>,
): Promise<void> {
  for (const role of MODEL_ROLES) {
    const [endpoints, apiKeyEnv, name] = [options[`${role}Endpoint`], options[`${role}ApiKeyEnv`], settings[role]];
    const cost = options[`${role}Price`];
    if (!endpoints && !apiKeyEnv && !cost) continue;
    if (!endpoints || !name)
      throw new FramegaugeError("invalid", "USAGE", `Give both --${role}-endpoint URL and --${role} MODEL.`);
    const serving = { endpoints, apiKeyEnv, price: cost, headers: {}, headerEnvs: {} };
    await api.createCheckpoint({ model: name.model, name: name.checkpoint, labels: {}, serving, skipSuite: true });
  }
}

/** Describes what the judge and captioner add to an evaluation's cost. */
export function describeRoles({ captions, trials, settings }: Estimate): string {
  const captioner =
    captions === undefined
      ? ""
      : ` The frames go as captions, which take up to ${counted(captions, "request")} to the captioner.`;
  return captioner + (settings.judge ? ` The judge grades up to ${counted(trials, "reply", "replies")}.` : "");
}

function checkpointName(text: string): CheckpointName {
  const [, model = text, checkpoint = DEFAULT_CHECKPOINT] = /^(.*)@([^@]*)$/.exec(text) ?? [];
  if (!model || !checkpoint) throw new InvalidArgumentError("Give a model, or one of its checkpoints: my-judge@v1.");
  return { model, checkpoint };
}

function textOf(path: string): string {
  try {
    return decodeText(readFileSync(path)).replace(/\r\n?/g, "\n");
  } catch (error) {
    throw new InvalidArgumentError(`It cannot be read: ${messageOf(error)}.`);
  }
}
