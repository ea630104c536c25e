// Holds this version's surface against that of every release, and shows that each check can fail.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createProgram } from "../../cli/program.ts";
import { VERSION } from "../../platform/base/version.ts";
import { PROTO_ROOT } from "../../protos/schema.ts";
import { contentOf } from "../../scripts/fixtures/events.ts";
import { FILES, FIXTURES, readFixture, releasedVersions } from "../../scripts/fixtures/files.ts";
import { openApiBreaks } from "../../scripts/fixtures/openapi-breaks.ts";
import {
  BUF,
  disturbedMigrations,
  migrationLines,
  migrationsBySchema,
  namesOf,
} from "../../scripts/fixtures/surface.ts";
import { openApiDocument } from "../../services/api/transport/openapi.ts";
import { scratch } from "../support/scratch.ts";

const linesOf = (version, name) => readFixture(version, name).toString().trimEnd().split("\n");
const jsonOf = (version, name) => JSON.parse(readFixture(version, name));
const currentDocument = () => JSON.parse(JSON.stringify(openApiDocument()));

function protoBreaks(version, folder) {
  const args = ["breaking", folder, "--against", join(FIXTURES, version, FILES.protos)];
  const { status, stdout, stderr } = spawnSync(BUF, args, { encoding: "utf8" });
  return { status, complaints: stdout + stderr };
}

function lostNames(version, program) {
  const names = new Set(namesOf(program));
  return linesOf(version, FILES.names).filter((name) => !names.has(name));
}

test("this version has its fixtures, which `make fixtures` writes", () => {
  expect(releasedVersions()).toContain(VERSION);
});

describe.each(releasedVersions())("since %s", (version) => {
  test("the protos have no breaking change", () => {
    expect(protoBreaks(version, PROTO_ROOT)).toEqual({ status: 0, complaints: "" });
  });

  test("the OpenAPI document has no breaking change", () => {
    expect(openApiBreaks(jsonOf(version, FILES.openApi), currentDocument())).toEqual([]);
  });

  test("no command, flag, choice or variable is gone", async () => {
    expect(lostNames(version, await createProgram())).toEqual([]);
  });

  test("no migration is edited, and new ones come last", async () => {
    const current = migrationLines(await migrationsBySchema());
    expect(disturbedMigrations(linesOf(version, FILES.migrations), current)).toEqual([]);
  });

  test("the events of every topic read as they did", () => {
    const { sent, filled } = jsonOf(version, FILES.events);
    expect(filled.map(({ topic }) => topic)).toEqual(expect.arrayContaining(sent.map(({ topic }) => topic)));
    for (const { topic, payload, content } of [...sent, ...filled]) {
      expect(contentOf(topic, Buffer.from(payload, "base64")), topic).toMatchObject(content);
    }
  });
});

describe("the checks find", () => {
  test("a field of the protos that is renamed, retyped or renumbered", () => {
    const folder = scratch();
    cpSync(PROTO_ROOT, folder, { recursive: true });
    const file = join(folder, "framegauge/v1/problem.proto");
    const edited = readFileSync(file, "utf8")
      .replace("string file = 2", "string path = 2")
      .replace("int32 row", "string row")
      .replace("string field = 4", "string field = 40");
    writeFileSync(file, edited);
    const { status, complaints } = protoBreaks(VERSION, folder);
    expect(status).toBe(100);
    for (const words of [
      'from "file" to "path"',
      'from "int32" to "string"',
      '"field" on message "Problem" was deleted',
    ]) {
      expect(complaints).toContain(words);
    }
  });

  test("a command or a flag that is gone", async () => {
    const program = await createProgram();
    const command = (name) => program.commands.find((one) => one.name() === name);
    command("list").name("ls");
    command("serve").options.shift();
    expect(lostNames(VERSION, program)).toEqual(
      expect.arrayContaining(["framegauge list", "framegauge serve --target VALUE", "framegauge serve --target api"]),
    );
  });

  test.each([
    ["edited", { "010": ["create table b ()"] }, ["api 010"]],
    ["removed", {}, ["api 010"]],
    ["overtaken", { "005": ["select 1"], "010": ["create table a ()"] }, ["api 010"]],
    ["only laid out anew, and followed", { "010": ["create\n  table a ()"], "020": ["select 1"] }, []],
  ])("whether a migration is disturbed when it is %s", (_, api, expected) => {
    const released = migrationLines({ api: { "010": ["create table a ()"] } });
    expect(disturbedMigrations(released, migrationLines({ api })).map((line) => line.slice(0, 7))).toEqual(expected);
  });

  const TEXT = { type: "string" };
  const demand = (schema, name, field = TEXT) => {
    schema.properties[name] = field;
    schema.required.push(name);
  };

  function breaksAfter(change) {
    const document = currentDocument();
    const { get: list, post: create } = document.paths["/v1/evaluations"];
    const body = create.requestBody.content["application/json"].schema;
    change({ ...document.components.schemas, paths: document.paths, list, create, body });
    return openApiBreaks(currentDocument(), document);
  }

  test.each([
    ["GET /v1/leaderboard is gone", ({ paths }) => delete paths["/v1/leaderboard"]],
    ["has another operationId", ({ list }) => Object.assign(list, { operationId: "all" })],
    ["needs a higher role", ({ list }) => Object.assign(list, { security: [{ apiKey: ["write"] }] })],
    ["query.model is gone", ({ list }) => list.parameters.shift()],
    ["query.model is now required", ({ list }) => Object.assign(list.parameters[0], { required: true })],
    ["201 application/json is gone", ({ create }) => delete create.responses[201]],
    ["spendingCap is gone", ({ body }) => delete body.properties.spendingCap],
    ["settings is now required", ({ body }) => body.required.push("settings")],
    ["Weights.kind is now required", ({ Weights }) => demand(Weights, "kind")],
    ["PositionReport.pVar is gone", ({ PositionReport }) => delete PositionReport.properties.pVar],
    ["Report.schemaVersion may now be absent", ({ Report }) => Report.required.shift()],
    ["Report.items has another type", ({ Report }) => Object.assign(Report.properties, { items: TEXT })],
    ["Report.warnings[] has another type", ({ Report }) => Object.assign(Report.properties.warnings, { items: TEXT })],
    ['Context lost "multi-video"', ({ Context }) => Context.enum.shift()],
  ])("in the OpenAPI document that %s", (complaint, change) => {
    expect(breaksAfter(change)).toEqual([expect.stringContaining(complaint)]);
  });

  test("nothing wrong with additions to the OpenAPI document", () => {
    const breaks = breaksAfter(({ paths, list, create, body, Context, Report, Serving }) => {
      paths["/v1/more"] = { get: list };
      list.parameters.unshift({ name: "more", in: "query", required: false, schema: TEXT });
      create.security = [{ apiKey: ["read"] }];
      body.properties.more = TEXT;
      Context.enum.push("more");
      demand(Report, "more");
      demand(Serving, "more", { type: "array", items: TEXT });
    });
    expect(breaks).toEqual([]);
  });
});
