import { refuseUnknownPlaceholders } from "../../core/prompt.ts";
import { requestSchema } from "../../core/requests.ts";
import { resolveSettings } from "../../core/settings.ts";
import { messageType } from "../../protos/schema.ts";
import type { Settings } from "../../protos/types.ts";
import { readSettingsFile } from "../settings-file.ts";
import type { SettingsOptions } from "./settings-flags.ts";

/** The file's settings under those of the flags, each of which has its setting's name. */
export async function settingsOf(options: SettingsOptions): Promise<Settings> {
  const type = messageType("Settings");
  const fromFile = options.settings
    ? ((await readSettingsFile(options.settings, requestSchema(type))) as Settings)
    : {};
  const flags = Object.entries({ ...options, ...options.frameSize });
  const settings = {
    ...fromFile,
    ...Object.fromEntries(flags.filter(([name, value]) => name in type.fields && value !== undefined)),
  };
  refuseUnknownPlaceholders(resolveSettings(settings));
  return settings;
}
