import { expect, test } from "vitest";
import { generationOf } from "../../../../../core/protocols/common/settings.ts";
import { resolveSettings } from "../../../../../core/protocols/settings.ts";
import { decode, encode } from "../../../../../protos/codec.ts";
import { replyKeys } from "../../../../../services/inference-gateway/queue/response-cache.ts";
import { reviewSettings } from "../../../../../services/inference-gateway/servers/review.ts";

function review(profile, serves, given) {
  const settings = resolveSettings(given);
  const { positions: clips, framesPerClip, frameWidth, frameHeight } = settings;
  const { faults, warnings } = reviewSettings({
    server: { profile, serves, contextTokens: 200_000 },
    servedModel: serves.startsWith("/") ? "m" : serves,
    generation: generationOf(settings),
    largestTrial: { clips, frames: clips * framesPerClip, frameWidth, frameHeight, textCharacters: 300 },
  });
  return [faults, warnings].map((found) => found.map(({ reason }) => reason));
}

const QWEN = "/weights/Qwen2.5-VL-7B-Instruct";

test.each([
  ["vllm", "InternVL3-8B", {}, [], []],
  ["vllm", QWEN, {}, [], ["VIDEO_AS_IMAGES"]],
  ["llama-cpp", "LLaVA-NeXT-Video-7B", {}, [], ["VIDEO_AS_IMAGES"]],
  ["vllm", QWEN, { delivery: "frame-lists" }, [], []],
  ["vllm", QWEN, { delivery: "mp4" }, [], []],
  ["vllm", "m", { delivery: "mp4", positions: 5 }, [], []],
  ["transformers", "m", { delivery: "mp4" }, [], ["VIDEO_RESAMPLED"]],
  ["vllm", "m", { thinking: "on" }, [], ["THINKING_UNCONFIRMED"]],
  ["sglang", "m", { delivery: "frame-lists" }, ["DELIVERY_UNSUPPORTED"], []],
  ["sglang", QWEN, { delivery: "mp4" }, [], []],
  ["azure", "my-deployment", {}, ["TOO_MANY_IMAGES"], []],
  ["ollama", "m", {}, [], ["SERVER_UNSAFE"]],
  ["openai", "gpt-4o", {}, [], []],
  ["openai", "gpt-5", {}, [], ["TEMPERATURE_UNSET"]],
  ["anthropic", "claude", { positions: 20 }, ["TOO_MANY_IMAGES"], ["TEMPERATURE_UNSET"]],
  ["anthropic", "claude", { frameWidth: 2048 }, ["IMAGE_TOO_LARGE"], ["TEMPERATURE_UNSET", "FRAMES_SHRUNK"]],
  ["gemini", "gemini-2.5-flash", { delivery: "mp4", thinking: "off" }, [], []],
  ["gemini", "gemini-3-flash", { thinking: "off" }, [], ["THINKING_UNCONFIRMED"]],
])("%s with %s and %j has the faults %j and the warnings %j", (profile, serves, settings, faults, warnings) => {
  expect(review(profile, serves, settings)).toEqual([faults, warnings]);
});

test.each([
  { messages: [] },
  { model: "other" },
  { stream: true },
  { contents: [] },
  { system_instruction: "x" },
  { auth: { api_key: "sk" } },
  JSON.parse('{"a":{"__proto__":{}}}'),
  JSON.parse(`${'{"a":'.repeat(40)}1${"}".repeat(40)}`),
  { long: "x".repeat(10_000) },
  [1],
  null,
])("extra fields that would replace the trial, or could not be stored, are refused (%#)", (extraBody) => {
  expect(() => resolveSettings({ extraBody })).toThrow(expect.objectContaining({ reason: "SETTINGS_INVALID" }));
});

test("extra fields cross the wire unchanged, up to the deepest allowed", () => {
  const deep = JSON.parse(`${'{"a":'.repeat(15)}1${"}".repeat(15)}`);
  const extraBody = { zero: 0, no: false, empty: "", none: null, list: [[], {}, null, 1.5, "é"], deep };
  const settings = resolveSettings({ extraBody });
  expect(decode("Settings", encode("Settings", settings)).extraBody).toEqual(extraBody);
});

test("each setting that changes a reply changes its key, and the order of extra fields does not", () => {
  const keyOf = (settings) => {
    const event = { clips: [], calls: [{ messages: [] }], generation: generationOf(resolveSettings(settings)) };
    return replyKeys(event, { team: "t", checkpointId: "c", serving: {} }, { server: { profile: "vllm" } })[0];
  };
  const changes = [
    {},
    { delivery: "mp4" },
    { thinking: "on" },
    { optionProbabilities: true },
    { extraBody: { a: 1 } },
    { timestamps: true },
  ];
  expect(new Set(changes.map(keyOf)).size).toBe(changes.length);
  expect(keyOf({ extraBody: { a: 1, b: 2 } })).toBe(keyOf({ extraBody: { b: 2, a: 1 } }));
});

test("a reply is not reused under other times or other accepted faults, and Azure's are found as 0.1.0 stored them", () => {
  const keyOf = ({ profile = "vllm", time = 1, ...summary }) => {
    const event = {
      clips: [
        {
          frames: [
            { hash: "a", time: 0 },
            { hash: "b", time },
          ],
        },
      ],
      calls: [{ messages: [{ role: "user", parts: [{ clip: 0 }] }] }],
      generation: generationOf(resolveSettings({ delivery: "frame-lists" })),
    };
    return replyKeys(event, { team: "t", checkpointId: "c", serving: {} }, { server: { profile }, summary })[0];
  };
  const kinds = [{}, { frameTimes: "exact" }, { frameTimes: "exact", time: 2 }, { acceptedFaults: ["FRAMES_SHRUNK"] }];
  expect(new Set(kinds.map(keyOf)).size).toBe(kinds.length);
  expect(keyOf({ profile: "azure" })).toBe(keyOf({ profile: "openai-compatible" }));
});
