import { readFile } from "node:fs/promises";
import type * as z from "zod";
import { FramegaugeError, messageOf } from "../../core/base/errors.ts";

export async function readSettingsFile<Schema extends z.ZodType>(
  file: string,
  schema: Schema,
): Promise<z.output<Schema>> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new FramegaugeError("invalid", "SETTINGS_UNREADABLE", `Cannot read "${file}": ${messageOf(error)}`);
  });
  const { readSettings } = await import("../../core/formats/settings.ts");
  return readSettings({ name: file, bytes }, schema);
}
