import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { readSettingsFile } from "../../../../../platform/config/settings-file.ts";
import { PACKAGE_ROOT } from "../../../../../protos/schema.ts";
import { openCatalogue } from "../../../../../services/inference-gateway/launch/catalogue.ts";
import { launchersFileSchema } from "../../../../../services/inference-gateway/launch/definitions.ts";
import { describeProcess } from "../../../../../services/inference-gateway/launch/launchers/process-identity.ts";
import { checkWeights } from "../../../../../services/inference-gateway/launch/weights.ts";
import { AWKWARD_NAME, isAlive } from "../../../../support/launchers.ts";
import { scratch } from "../../../../support/scratch.ts";

const EXAMPLES = join(PACKAGE_ROOT, "examples/launchers");
const local = { kind: "process", roots: { default: ["/w"] }, command: ["serve", "{path}", "{port}"] };
const parsed = (one) => launchersFileSchema.safeParse({ launchers: { one } });
const catalogueOf = (one, environment = {}) => openCatalogue({ definitions: parsed(one).data.launchers, environment });

describe("the launcher file", () => {
  test.each([
    [{ command: ["sh", "-c", "serve {path} --port {port}"] }, "an argument of its own"],
    [{ command: ["{path}/serve", "{port}"] }, "must start with a program"],
    [{ command: ["serve"] }, "its {port}"],
    [{ roots: { default: ["weights"] } }, "absolute"],
    [{ slots: ["0", 0] }, "a slot twice"],
    [{ passEnv: ["FRAMEGAUGE_DATABASE_URL"] }, "the gateway's own"],
    [{ slot: 2 }, "Unrecognized key"],
    [{ kind: "command", command: undefined, start: ["a"], status: ["b"], stop: ["c"] }, "must hold {name}"],
  ])("refuses %j", (change, words) => {
    expect(parsed({ ...local, ...change }).error.message).toContain(words);
  });

  test("names a variable that is not set", () => {
    expect(() => catalogueOf({ ...local, passEnv: ["HF_TOKEN"] })).toThrow(
      expect.objectContaining({ problems: [{ field: "launchers.one", message: expect.stringContaining("HF_TOKEN") }] }),
    );
  });
});

test.each([
  ["default", { marker: "DONE" }, {}, "does not see this launcher's disk"],
  ["default", {}, { apiKeyEnv: "KEY" }, "comes from its launcher"],
  ["default", {}, { endpoints: ["http://127.0.0.1/v1"] }, "must be empty"],
  ["constructor", {}, {}, "There is no launcher"],
])("the team %s is refused %j with %j", async (team, more, settings, words) => {
  const request = { model: "m", serving: { endpoints: [], headers: {}, headerEnvs: {}, ...settings } };
  const catalogue = catalogueOf({ ...local, seesWeights: false });
  const { problems } = await checkWeights(catalogue, team, request, { launcher: "one", path: "/w/a", ...more });
  expect(problems[0].message).toContain(words);
});

describe("a server's log", () => {
  const environment = { LOGIN: "passed-through", OTHER_TOKEN: "another/team's" };
  const { quote } = catalogueOf({ ...local, passEnv: ["LOGIN"], env: { A_KEY: "in-the-file" } }, environment).get(
    "one",
  );

  test.each([
    ["as passed-\x1b[0mthrough", "as [secret]"],
    ["?t=another%2Fteam's in-the-file", "?t=[secret] [secret]"],
    ["postgres://ada:swordfish@db/x", "postgres://ada:[secret]@db/x"],
    ["Authorization: Bearer abc.def-123", "Authorization: Bearer [secret]"],
    ["args: {'api_key': ['swordfish'], 'port': 8000}", "args: {'api_key': ['[secret]'], 'port': 8000}"],
    [`with hf_${"a".repeat(30)}`, "with [secret]"],
    ["max_num_batched_tokens=1048576\0\r\ndone", "max_num_batched_tokens=1048576\ndone"],
  ])("%j is shown as %j", (written, shown) => {
    expect(quote(written)).toBe(shown);
  });

  test("is cut to its end", () => {
    expect(quote(`${"line\n".repeat(500)}last`)).toBe(`${"line\n".repeat(39)}last`);
  });
});

test("a process that only has a recorded pid is left alone, and the recorded one is not", async () => {
  const bystander = spawn("sleep", ["600"], { detached: true });
  onTestFinished(() => bystander.kill());
  const identity = describeProcess(bystander.pid);
  async function stopAfterRecording(recorded) {
    const name = `framegauge-test-${randomUUID()}`;
    mkdirSync(join(tmpdir(), name));
    writeFileSync(join(tmpdir(), name, "pids"), JSON.stringify([recorded]));
    await catalogueOf(local).get("one").launcher.stop({ name });
  }
  const exit = once(bystander, "exit");
  await stopAfterRecording({ ...identity, birth: describeProcess(process.pid).birth });
  expect(isAlive(bystander.pid)).toBe(true);
  await stopAfterRecording(identity);
  expect(await exit).toEqual([null, "SIGKILL"]);
});

test("the Slurm example drives stand-ins for Slurm's commands", async () => {
  const bin = scratch();
  const standIn = (name, script) => writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const recorded = (name) => readFileSync(join(bin, `${name}.args`), "utf8").split("\n");
  for (const name of ["vllm", "scancel"]) standIn(name, `printf '%s\\n' "$@" > "$0.args"`);
  standIn("sbatch", 'shift 2; SLURM_JOB_ID=1234567 sh "$@"');
  const { slurm } = (await readSettingsFile(join(EXAMPLES, "launchers.yaml"), launchersFileSchema)).launchers;
  const here = JSON.parse(JSON.stringify(slurm).replaceAll("/opt/framegauge", EXAMPLES));
  const { launcher } = catalogueOf(here, { PATH: `${bin}:/usr/bin:/bin` }).get("one");
  const order = { name: "job", path: `/w/${AWKWARD_NAME}`, slot: "0" };
  const statusWhen = (squeue) => {
    standIn("squeue", squeue);
    return launcher.status(order);
  };

  await launcher.start(order);
  expect(recorded("vllm").slice(0, 6)).toEqual(["serve", order.path, "--served-model-name", "job", "--port", "24567"]);
  expect(await statusWhen("echo PENDING 1234567 n/a Resources")).toEqual({
    state: "pending",
    detail: "PENDING, Resources",
  });
  expect(await statusWhen("echo RUNNING 1234567 gpu7 None")).toEqual({
    state: "running",
    endpoint: "http://gpu7:24567/v1",
  });
  // Real Slurm gives this state only where it may use cgroups.
  expect(await statusWhen("echo OUT_OF_MEMORY 1234567 gpu7 OutOfMemory")).toEqual({
    state: "ended",
    detail: "the job ran out of memory",
  });
  expect((await statusWhen("true")).state).toBe("ended");
  await expect(statusWhen("echo timed out >&2; exit 1")).rejects.toThrow("timed out");
  await launcher.stop(order);
  expect(recorded("scancel")).toContain("--name=job");
});
