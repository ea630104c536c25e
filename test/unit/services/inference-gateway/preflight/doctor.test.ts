import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { estimatePlan } from "../../../../../core/protocols/estimate.ts";
import { planPosition } from "../../../../../core/protocols/position/plan.ts";
import { resolveSettings } from "../../../../../core/protocols/settings.ts";
import { diagnoseAlone } from "../../../../../services/inference-gateway/preflight/doctor.ts";
import { runCli } from "../../../../support/cli.ts";
import { faults, simulatedServer } from "../../../../support/stand-ins/simulated-server.ts";
import { signal, TINY, vllm } from "./bench.ts";

function diagnose(servers, serving = {}, environment = {}) {
  const request = {
    model: "scripted",
    serving: { endpoints: servers.map(({ url }) => url), ...serving },
    settings: TINY,
  };
  return diagnoseAlone(request, environment, signal);
}

const reasonsOf = ({ endpoints }) => endpoints.map(({ faults }) => faults.map(({ reason }) => reason));

test("each replica is judged for itself, and one that is away is not waited for", async () => {
  const [sound, lossy, gone] = await Promise.all([{}, { alter: faults.keepsLastMedia(8) }, {}].map(simulatedServer));
  await gone.close();
  const diagnosis = await diagnose([sound, lossy, gone]);
  expect(diagnosis).toMatchObject({ healthy: false, largestTrial: { clips: 10, frames: 60, interleaved: false } });
  expect(reasonsOf(diagnosis)).toEqual([[], ["FRAMES_DROPPED"], ["UNREACHABLE"]]);
});

test("replicas that spend other tokens on a frame are at fault together", async () => {
  const servers = await Promise.all(
    [82, 14].map((tokens) => simulatedServer({ ...vllm(), mediaTokens: () => tokens })),
  );
  const diagnosis = await diagnose(servers);
  expect(reasonsOf(diagnosis)).toEqual([["REPLICAS_DIFFER"], ["REPLICAS_DIFFER"]]);
  expect(diagnosis.endpoints[0].faults[0].message).toContain(`14 tokens a frame at ${servers[1].url}, and 82`);
  expect((await diagnose(servers, { acceptedFaults: ["REPLICAS_DIFFER"] })).healthy).toBe(true);
});

test("a server that dies of the largest trial, or lacks the model, is at fault", async () => {
  const server = await simulatedServer();
  expect(reasonsOf(await diagnose([server], { servedModel: "other" }))).toEqual([["MODEL_UNKNOWN"]]);
  server.answerCheck = (call) => (call.images.length > 4 ? void server.close() : server.answer(call));
  expect(reasonsOf(await diagnose([server]))).toEqual([["UNREACHABLE"]]);
});

test("a server that drops the connection after each 500 is not taken to be away", async () => {
  const server = await simulatedServer();
  server.answerCheck = (call) => {
    if (call.images.length === 0) return server.answer(call);
    const { socket } = call.response;
    socket.once("data", () => socket.resetAndDestroy());
    return { status: 500, body: "Internal Server Error" };
  };
  const [{ faults, warnings }] = (await diagnose([server], { maxAttempts: 3 })).endpoints;
  expect(faults).toEqual([]);
  expect(warnings).toEqual([{ reason: "PREFLIGHT_UNFINISHED", message: expect.stringContaining("HTTP 500") }]);
});

test("the key is sent, and is not in the findings when the server echoes it", async () => {
  const server = await simulatedServer();
  server.answerCheck = ({ headers }) => ({ status: 401, body: { error: { message: headers.authorization } } });
  const diagnosis = await diagnose([server], { apiKeyEnv: "MODEL_KEY" }, { MODEL_KEY: "sk-0123456789" });
  expect(diagnosis.endpoints[0].faults).toEqual([
    { reason: "KEY_REFUSED", message: expect.stringContaining("[secret]") },
  ]);
  expect(JSON.stringify(diagnosis)).not.toContain("0123456789");
});

test("a plan says when any trial has text before a clip, or frames of another size", () => {
  const settings = resolveSettings({ positions: 2 });
  const items = ["a", "b"].map((id) => ({ id, clip: { video: id }, question: "?", options: ["x", "y"], task: "t" }));
  const plan = planPosition(items, settings);
  expect(estimatePlan(plan, settings).largestTrial).toMatchObject({ interleaved: false, frameSizesVary: false });
  plan.groups[1].trials.push({ messages: [{ role: "user", parts: [{ text: "Before" }, { clip: 0 }, { clip: 1 }] }] });
  plan.groups[1].clips[0].width = 400;
  expect(estimatePlan(plan, settings).largestTrial).toMatchObject({ interleaved: true, frameSizesVary: true });
});

test("the command prints a line for each check, exits with 2 on a fault, and leaves no file", async () => {
  const server = await simulatedServer({ ...vllm(4096), context: 4096 });
  const flags = ["--endpoint", server.url, "--model", server.model, "--frame-size", "32x24"];
  const { code, stdout, cwd } = await runCli(["doctor", ...flags]);
  expect(code).toBe(2);
  expect(stdout.match(/^ {2}(passed|warning|fault|skipped) /gm)).toHaveLength(9);
  expect(stdout).toMatch(/fault +fit +.*--max-model-len/);
  expect(stdout).toContain("Tokens per frame: 100. Frame ceiling: 34.");
  expect(readdirSync(cwd)).toEqual([]);
});
