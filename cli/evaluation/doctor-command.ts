import { Command } from "commander";
import type { DiagnoseEndpointsRequest, Diagnosis } from "../../protos/types.ts";
import { viewOptionsOf } from "../../views/terminal/style.ts";
import { EXIT } from "../exit-codes.ts";
import { serverFlag } from "../flags/flags.ts";
import { interruption } from "../signals.ts";
import { printJson, say } from "../terminal/messages.ts";
import { addServingFlags, type ServingOptions } from "./run-flags.ts";
import { addSettingsFlags, type SettingsOptions } from "./settings-flags.ts";

interface DoctorOptions extends ServingOptions, SettingsOptions {
  server?: string;
  json?: boolean;
}

export function doctorCommand(): Command {
  const command = new Command("doctor").description("check that a model server would not spoil an evaluation");
  return addSettingsFlags(addServingFlags(command))
    .optionsGroup("Where it runs:")
    .addOption(serverFlag())
    .optionsGroup("Output:")
    .option("--json", "print the findings as JSON")
    .action(doctor);
}

async function doctor(options: DoctorOptions): Promise<void> {
  const { targetOf } = await import("./target.ts");
  const { settingsOf } = await import("./settings.ts");
  const request = { ...targetOf(options), settings: await settingsOf(options) };
  say("Checking the model server…");
  const diagnosis = await (options.server ? diagnoseThere(options.server, request) : diagnoseHere(request));
  if (options.json) {
    printJson(diagnosis);
  } else {
    const { renderDiagnosis } = await import("../../views/reports/diagnosis-terminal.ts");
    process.stdout.write(renderDiagnosis(diagnosis, viewOptionsOf(process.stdout)));
  }
  if (!diagnosis.healthy) process.exitCode = EXIT.badInput;
}

async function diagnoseThere(server: string, request: DiagnoseEndpointsRequest): Promise<Diagnosis> {
  const { withConnection } = await import("../connection/connection.ts");
  return withConnection({ server, dataDir: "" }, ({ api }) => api.diagnoseEndpoints(request));
}

/** Needs no platform, and so no data folder. */
async function diagnoseHere(request: DiagnoseEndpointsRequest): Promise<Diagnosis> {
  const { diagnoseAlone } = await import("../../services/inference-gateway/preflight/doctor.ts");
  const signal = interruption();
  return diagnoseAlone(request, process.env, signal).catch((error: unknown) => {
    throw signal.aborted ? signal.reason : error;
  });
}
