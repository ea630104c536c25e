import { readFile } from "node:fs/promises";
import { LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { FramegaugeError, messageOf, refuseProblems } from "../core/errors.ts";
import { decodeText } from "../core/formats/table/text.ts";
import { parseOrRefuse } from "../core/settings.ts";

/** Reads a YAML or JSON file of the given shape, however it was saved. */
export async function readSettingsFile<Schema extends z.ZodType>(
  file: string,
  schema: Schema,
): Promise<z.output<Schema>> {
  let text: string;
  try {
    text = decodeText(await readFile(file)).replace(/\r\n?/g, "\n");
  } catch (error) {
    throw new FramegaugeError("invalid", "SETTINGS_UNREADABLE", `Cannot read "${file}": ${messageOf(error)}`);
  }
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const problems = document.errors.map(({ pos, message }) => ({
    file,
    row: lineCounter.linePos(pos[0]).line,
    message,
  }));
  refuseProblems("SETTINGS_INVALID", file, problems);
  return parseOrRefuse(schema, document.toJS() ?? {}, "SETTINGS_INVALID", file);
}
