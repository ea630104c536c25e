import { expect, test } from "vitest";
import { reviewTimes } from "../../../../../services/inference-gateway/preflight/times-check.ts";
import { sglang } from "../../../../support/stand-ins/self-hosted.ts";
import { serve } from "../../../../support/stand-ins/serve.ts";
import { vllm } from "../../../../support/stand-ins/vllm.ts";
import { checkOf, preflightOf } from "./bench.ts";

const budget = (delivery, ...budgets) => ({ delivery, budgets: budgets.map((name) => `${name}@4k`) });
const position = (delivery, more) => ({ delivery, positions: 2, framesPerClip: 2, ...more });

// biome-ignore format: a table
test.each([
  [position("images"), {}, "none", "told no times"],
  [position("images", { timestamps: true }), {}, "exact", "on one clock"],
  [position("mp4"), {}, "exact", "shown at 100 and 500 s, which is right"],
  [position("mp4", { probeFrames: 4 }), {}, "approximate", "use --delivery images with --timestamps"],
  [budget("mp4", "4f"), { family: "qwen2.5" }, "exact", "true rate"],
  [budget("frame-lists", "4f"), { trusts: true }, "exact", "shown at 100 and 500 s, which is right"],
  [budget("frame-lists", "4f"), {}, "wrong", "--trust-request-mm-kwargs, or --delivery mp4"],
  [position("frame-lists"), { trusts: true }, "wrong", "starts again at 0.*use --delivery mp4"],
])("%j on vLLM with %j gives %s times", async (settings, flags, frameTimes, words) => {
  const preflight = await preflightOf(await serve(vllm(flags)), settings);
  expect(preflight).toMatchObject({ faults: [], frameTimes });
  const result = ["none", "exact"].includes(frameTimes) ? "passed" : "warning";
  expect(checkOf(preflight, "times")).toMatchObject({ result, found: expect.stringMatching(words) });
});

test("a server whose prompt shows other times than the video's is found out", async () => {
  const standIn = vllm();
  standIn.routes["POST /detokenize"] = { body: { prompt: "<0.5 seconds><2.5 seconds>" } };
  const preflight = await preflightOf(await serve(standIn), position("mp4"));
  expect(checkOf(preflight, "times")).toMatchObject({
    reason: "TIMES_WRONG",
    found: expect.stringContaining("0.5 and 2.5 s"),
  });
});

test.each([
  ["vllm", "Qwen3-VL", { leastSeconds: 0.2, even: true }, "0.20 s apart"],
  ["vllm", "Qwen3-VL", undefined, "a new evaluation"],
  ["sglang", "Qwen2.5-VL", { leastSeconds: 2, even: true }, "24 frames a second"],
])("an MP4 for %s and %s, spaced %j, has wrong times", (profile, serves, spacing, words) => {
  const subject = {
    server: { profile, serves },
    servedModel: "m",
    generation: { delivery: "mp4" },
    largestTrial: { clips: 1, frames: 4, spacing },
  };
  expect(reviewTimes(subject)).toMatchObject({ frameTimes: "wrong", check: { found: expect.stringContaining(words) } });
});

test.each([
  ["model", ["SAMPLING_DEFAULTS"]],
  ["openai", []],
])("SGLang with the sampling defaults of %s warns of %j", async (defaults, reasons) => {
  const standIn = sglang();
  standIn.routes["GET /server_info"] = { body: { sampling_defaults: defaults } };
  expect((await preflightOf(await serve(standIn), { blind: true })).warnings.map(({ reason }) => reason)).toEqual(
    reasons,
  );
});
