import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { requestSchema } from "../../../core/base/requests.ts";
import { readSettingsFile } from "../../../platform/config/settings-file.ts";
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

test.each([
  ["Frames per clip: 4\nMAX_TOKENS: ' 9 '\nframe-width : 64", { framesPerClip: 4, maxTokens: 9, frameWidth: 64 }],
  [
    "# My run\n\nWhere:\n  Video_ID: 007\n  level: 1.10\n  hard: TRUE",
    { where: { Video_ID: "007", level: "1.10", hard: "TRUE" } },
  ],
  [
    "blind: TRUE\noptionProbabilities: no\nseed: 010\npositions: 4,0",
    { blind: true, optionProbabilities: false, seed: 10, positions: 4 },
  ],
  ["where: {answer: None, other: N/A}", { where: { answer: "None", other: "N/A" } }],
])("what can mean only one thing is read so: %j", async (content, settings) => {
  expect(await read(content)).toEqual(settings);
});

test.each([
  ["seed: 1\nmaxTokens: 1,500", { row: 2, field: "maxTokens" }],
  ["seed: 1\nSeed: 2", { row: 2, message: expect.stringContaining('"Seed"') }],
  ["where:\n\ttask: OCR", { row: 2, message: expect.stringMatching(/a tab/) }],
  [`extraBody: ${"[".repeat(100_000)}`, { message: expect.stringContaining("more than 64 deep") }],
  [`${"- ".repeat(100_000)}x`, { message: expect.stringContaining("more than 64 deep") }],
  ["extraBody: &a {self: *a}", { message: expect.stringContaining("aliases") }],
  [`a: &a [1]\nb: &b [${"*a,".repeat(50)}]\nc: [${"*b,".repeat(50)}]`, { message: expect.stringContaining("aliases") }],
])("what is ambiguous or endless is refused with its place %#", async (content, problem) => {
  await expect(read(content)).rejects.toMatchObject({
    problems: [{ file: expect.stringMatching(/settings.yaml$/), ...problem }],
  });
});
