import * as z from "zod";
import { VARIABLE_GROUPS } from "../../platform/config/config.ts";
import { messageType } from "../../protos/schema.ts";
import { PROGRAM_SETTINGS } from "../../services/inference-gateway/launch/definitions.ts";
import { fieldsTable } from "./api.ts";
import { code, page, table } from "./page.ts";

const MESSAGES = [
  ["An evaluation", "Settings", "For `run --settings FILE`, and for `settings` in a suite, a sweep or the API."],
  ["A model server", "Serving", "For `serving` in a posted checkpoint or a sweep."],
  ["A suite", "Suite", "For `suite set FILE`."],
  ["A suite's entry", "SuiteEntry", "In a file, an entry may also name its dataset's files with `videos`."],
] as const;

export function settingsPage(): string {
  return page(
    "Settings",
    "the .proto files and the server's schemas",
    ...MESSAGES.flatMap(([title, name, use]) => [`## ${title}`, use, fieldsTable(messageType(name), "api.md")]),
    "## A launcher",
    "Each [kind of launcher](../python.md#launchers) adds settings of its own.",
    schemaTable(PROGRAM_SETTINGS),
    "## Variables",
    "These configure `framegauge serve`, beside those of [its flags](commands.md#serve). An empty one counts as unset. " +
      "A bad value stops the start. `FRAMEGAUGE_MODEL_API_KEY` holds [the model server's key](../model-servers.md#secrets), " +
      "and `FFMPEG_PATH` names the ffmpeg to use.",
    ...Object.entries(VARIABLE_GROUPS).flatMap(([title, group]) => [`### ${title}`, schemaTable(group, "FRAMEGAUGE_")]),
  );
}

export function schemaTable(fields: Record<string, z.ZodType>, prefix = ""): string {
  const rows = Object.entries(fields).map(([name, field]) => {
    const value = field instanceof z.ZodDefault || field instanceof z.ZodPrefault ? field.def.defaultValue : undefined;
    if (!field.description) throw new Error(`${name} needs a description.`);
    return [
      code(prefix + name),
      value === undefined || typeof value === "object" ? "" : code(`${value}`),
      field.description,
    ];
  });
  return table(["Name", "Default", "Meaning"], rows);
}
