// Baselines, series and replies are found by these hashes. The expected values were computed by release 0.1.0.
import { expect, test } from "vitest";
import { generationOf } from "../../../../core/protocols/common/settings.ts";
import { experimentDigest, resolveSettings } from "../../../../core/protocols/settings.ts";
import { messageType } from "../../../../protos/schema.ts";
import { entryNameOf } from "../../../../services/api/evaluations/lifecycle.ts";
import { replyKeys } from "../../../../services/inference-gateway/queue/response-cache.ts";

const RELEASED_SETTINGS = `protocol seed context positions framesPerClip frameWidth frameHeight limitClips maxTokens
  systemPrompt prompt delivery thinking optionProbabilities extraBody where sampleItems replicate budgets source
  repeatControl frameCeiling atPositions probeFrames tokensPerFrame blind captioner captionPrompt metric judge rubric
  judgeMaxTokens captionMaxTokens`.split(/\s+/);

/** Every setting that 0.1.0 lacks, at its default. */
const LATER_DEFAULTS = {
  recipe: undefined,
  timestamps: false,
  ablationFrames: undefined,
  numberSegments: false,
  repeatQuestion: false,
  explainItems: undefined,
  lengths: undefined,
};

const frames = (...hashes) => ({ video: "v", frames: hashes.map((hash, index) => ({ hash, index, time: index })) });

function hashesOf(given) {
  const settings = resolveSettings(given);
  const event = {
    generation: generationOf(settings),
    clips: [frames("a", "b"), frames("c", "d")],
    calls: [{ id: "1", messages: [{ role: "user", parts: [{ clip: 1 }, { clip: 0 }, { text: "Which?" }] }] }],
  };
  const target = { team: "default", checkpointId: "c1", serving: { servedModel: "m", headers: {} } };
  const [key] = replyKeys(event, target, { server: { profile: "vllm" }, summary: { acceptedFaults: [] } });
  return [experimentDigest("dataset", settings).slice(0, 16), entryNameOf("probes", settings), key.slice(0, 16)].join(
    " ",
  );
}

test("each setting is either released or listed with its default", () => {
  expect(Object.keys(messageType("Settings").fields).sort()).toEqual(
    [...RELEASED_SETTINGS, ...Object.keys(LATER_DEFAULTS)].sort(),
  );
});

test.each([
  [{}, "c0449d80e4f1030b probes 2dd9956f41d03dfd"],
  [{ protocol: "budget" }, "c6e9e77473b8faf3 probes-budget 39e469937fe6c8c9"],
  [
    { context: "interleaved", positions: 5, atPositions: [1, 5], seed: 3 },
    "eb801d2c017e2072 probes-ea139a 2dd9956f41d03dfd",
  ],
  [
    { delivery: "frame-lists", thinking: "off", optionProbabilities: false },
    "ee5733e504f2ddce probes-442b7e 33969087167b413e",
  ],
  [
    { protocol: "budget", budgets: ["text", "8f"], extraBody: { seed: 1 }, replicate: 2 },
    "080851e4b06e25b2 probes-budget-76e21a 868a57481123c577",
  ],
  [{ judge: { model: "j", checkpoint: "1" } }, "6c68f35359c52ec7 probes-e20f90 2dd9956f41d03dfd"],
  [{ captioner: { model: "c", checkpoint: "1" }, blind: false }, "d0d8e72d3bd4dd6a probes-aac771 2dd9956f41d03dfd"],
])("%j keeps its digest, its series and its cache key", (settings, expected) => {
  expect(hashesOf(settings)).toBe(expected);
  const { numberSegments: _number, repeatQuestion: _repeat, ...common } = LATER_DEFAULTS;
  expect(hashesOf({ ...settings, ...(settings.protocol ? common : LATER_DEFAULTS) })).toBe(expected);
});
