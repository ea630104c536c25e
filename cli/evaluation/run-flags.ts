import { type Command, Option } from "commander";
import type { Price, ProfileName } from "../../protos/types.ts";
import { addGateFlags, type GateOptions } from "../comparison/flags.ts";
import { addDatasetFlags, type DatasetOptions } from "../datasets/dataset-flags.ts";
import { addOutputFlags, addPlaceFlags, type OutputOptions, type PlaceOptions, setting } from "../flags/flags.ts";
import { addPair, collect, positiveNumber, price, wholeNumber } from "../flags/option-parsers.ts";
import { addSettingsFlags, count, type SettingsOptions, words } from "./settings-flags.ts";

export interface ServingOptions {
  endpoint?: string[];
  offline?: boolean;
  model?: string;
  servedModel?: string;
  profile?: ProfileName;
  apiKeyEnv?: string;
  concurrency?: number;
  sendFramesOnce?: boolean;
  acceptFault?: string[];
  timeout?: number;
  maxAttempts?: number;
  outageTimeout?: number;
  price?: Price;
  header?: Record<string, string>;
  headerEnv?: Record<string, string>;
}

export interface RunOptions
  extends DatasetOptions,
    ServingOptions,
    SettingsOptions,
    GateOptions,
    PlaceOptions,
    OutputOptions {
  dataset: string;
  exportPredictions?: string;
  /** For the checkpoint. No flag sets them. */
  labels?: Record<string, string>;
  checkpoint?: string;
  step?: number;
  waitForEndpoint?: number;
  baseline?: string;
  stopEarly?: boolean;
  passEarly?: boolean;
  dryRun?: boolean;
  spendingCap?: number;
  skipPreflight?: boolean;
}

const SECONDS_IN_A_DAY = 86_400;

export function addRunFlags(command: Command): Command {
  command
    .optionsGroup("The dataset:")
    .addOption(setting("--dataset <file>", "the questions: a table, or a folder of them").makeOptionMandatory());
  addDatasetFlags(command).option(
    "--export-predictions <file>",
    "for a test set: ask the items whose answers are hidden, and write the choices as JSON",
  );
  addServingFlags(command)
    .addOption(setting("--checkpoint <name>", "names these weights, so that their stored replies are reused"))
    .addOption(setting("--step <n>", "the checkpoint's training step", count))
    .addOption(
      setting(
        "--wait-for-endpoint <seconds>",
        "wait this long for the server to come up",
        wholeNumber(0, SECONDS_IN_A_DAY),
      ),
    )
    .addOption(
      setting("--spending-cap <amount>", "pause once the calls have cost this much; needs --price", positiveNumber),
    )
    .option("--skip-preflight", "do not check that the server keeps every frame; the report says so");
  command.addOption(offlineFlag());
  addSettingsFlags(command).option("--dry-run", "count the cost, and call no model");
  command
    .optionsGroup("The gate:")
    .addOption(setting("--baseline <results>", "compare with this results file or evaluation, and exit by the gate"))
    .option("--stop-early", "end after a third of the trials, if the gate has failed by then")
    .option("--pass-early", "end at the first planned look that passes the gate; the report is then partial");
  return addOutputFlags(addPlaceFlags(addGateFlags(command)));
}

export function offlineFlag(): Option {
  const description = "call no server: the calls leave by `export-requests`, and come back by `import-replies`";
  return new Option("--offline", description).conflicts("endpoint");
}

export function addServingFlags(command: Command): Command {
  return command
    .optionsGroup("The model:")
    .addOption(setting("--endpoint <url>", "the server's URL, usually ending in /v1; repeat it for replicas", collect))
    .addOption(setting("--model <name>", "the model's name"))
    .addOption(setting("--served-model <name>", "what the server calls it, if that differs"))
    .addOption(setting("--profile <name>", "the kind of server (default: detected)").choices(words("ProfileName")))
    .addOption(
      setting("--api-key-env <name>", "the variable with the server's key (default: FRAMEGAUGE_MODEL_API_KEY)"),
    )
    .addOption(setting("--concurrency <n>", "calls in flight (default: 8 for each endpoint)", count))
    .option("--send-frames-once", "for vLLM: send each frame once, and afterwards only its id")
    .addOption(
      setting(
        "--accept-fault <reason>",
        "measure the server despite this fault of preflight; repeat it for more",
        collect,
      ),
    )
    .addOption(setting("--timeout <seconds>", "the deadline of one attempt (default: 600)", positiveNumber))
    .addOption(setting("--max-attempts <n>", "attempts at a call before its trial fails (default: 4)", count))
    .addOption(
      setting("--outage-timeout <seconds>", "how long to wait for a server that goes away (default: 900)", count),
    )
    .addOption(setting("--price <in,out[,cached]>", "what a million tokens cost", price))
    .addOption(setting("--header <name=value>", "an extra header; repeat it for more", addPair))
    .addOption(setting("--header-env <name=variable>", "an extra header whose value is a secret", addPair));
}
