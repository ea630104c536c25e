import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSettingsFile } from "../../../cli/settings-file.ts";
import { requestSchema } from "../../../core/requests.ts";
import { messageType } from "../../../protos/schema.ts";
import { scratch } from "../../support/scratch.ts";

const YAML = "positions: 4\nprompt: |-\n  Café {question}\n  {options}\n";
const SETTINGS = { positions: 4, prompt: "Café {question}\n{options}" };

function read(content) {
  const file = join(scratch(), "settings.yaml");
  writeFileSync(file, content);
  return readSettingsFile(file, requestSchema(messageType("Settings")));
}

test.each([
  ["as it is", YAML],
  ["with CRLF", YAML.replaceAll("\n", "\r\n")],
  ["with CR", YAML.replaceAll("\n", "\r")],
  ["with a byte-order mark", `\ufeff${YAML}`],
  ["in UTF-16", Buffer.from(`\ufeff${YAML}`, "utf16le")],
  ["in Windows-1252", Buffer.from(YAML, "latin1")],
  ["as JSON", JSON.stringify(SETTINGS, null, "\t")],
])("a settings file reads the same %s", async (_form, content) => {
  expect(await read(content)).toEqual(SETTINGS);
});

test("a syntax error names its line, and a misspelt setting its name", async () => {
  await expect(read("seed: 1\nseed: 2\n")).rejects.toMatchObject({ problems: [{ row: 2 }] });
  await expect(read("position: 4\n")).rejects.toMatchObject({
    problems: [{ message: expect.stringContaining('"position"') }],
  });
});
