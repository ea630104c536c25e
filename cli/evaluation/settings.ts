import { requestSchema } from "../../core/base/requests.ts";
import { refuseUnknownPlaceholders } from "../../core/evaluation/prompt.ts";
import { resolveSettings } from "../../core/protocols/settings.ts";
import { readSettingsFile } from "../../platform/config/settings-file.ts";
import { messageType } from "../../protos/schema.ts";
import type { Settings } from "../../protos/types.ts";
import type { SettingsOptions } from "./settings-flags.ts";

/** Reads the settings file, then overrides it with the flags. Each flag is named after its setting. */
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
