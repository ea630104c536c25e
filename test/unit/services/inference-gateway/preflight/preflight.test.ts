import { describe, expect, onTestFinished, test } from "vitest";
import { startCalibrationServer } from "../../../../../calibration/server.ts";
import { frameCeiling } from "../../../../../core/evaluation/serving/frame-ceiling.ts";
import { faults, pairedTokens, simulatedServer } from "../../../../support/stand-ins/simulated-server.ts";
import { checkOf, findingsOf, preflightOf, vllm } from "./bench.ts";

const lists = (positions, framesPerClip) => ({ delivery: "frame-lists", positions, framesPerClip });
const mp4 = (positions, framesPerClip) => ({ delivery: "mp4", positions, framesPerClip });
const mediaIn = (parts) => parts.filter(({ frames }) => frames).length;
const weak = { model: () => "Red." };
const thinksTooLong = { model: () => ["<think>It may be red, or", { finish_reason: "length" }] };
const refusal = (status, message) => ({ status, body: { error: { message } } });

test("the frame ceiling is what the context holds beside the prompt", () => {
  const budget = { contextTokens: 32_768, promptTokens: 600, tokensPerFrame: 256, prefixTokens: 6 };
  expect(frameCeiling(budget)).toBe(122);
  expect(frameCeiling({ ...budget, contextTokens: 512 })).toBe(0);
});

describe("a sound server", () => {
  test("passes for nine requests, one of them large, and one token for each count", async () => {
    const server = await simulatedServer(vllm(32_768));
    const preflight = await preflightOf(server);
    expect(preflight.checks.map(({ result }) => result)).toEqual(Array(9).fill("passed"));
    expect(server.checks.map(({ images, body }) => `${images.length}:${body.max_tokens}`).join(" ")).toBe(
      "0:1 1:512 1:512 1:512 2:1 2:1 4:1 1:512 60:1",
    );
    const text = 12 + Math.ceil(preflight.subject.largestTrial.textCharacters / 4);
    expect(preflight).toMatchObject({ tokensPerFrame: 100, frameCeiling: Math.floor((32_768 - 512 - text) / 100) });
  });

  test("such as the calibration model passes with no warning, even where order matters", async () => {
    const server = await startCalibrationServer({ curve: [100, 50, 100] });
    onTestFinished(server.close);
    const preflight = await preflightOf(server, { frameWidth: 160, frameHeight: 120, interleaved: true });
    expect(preflight.checks.map(({ result }) => result)).toEqual(Array(9).fill("passed"));
    expect(preflight.tokensPerFrame).toBe(6 * 5 + 2);
  });

  const pairs = { ...vllm(), mediaTokens: pairedTokens() };
  test.each([
    ["two images in all", {}, { positions: 2, framesPerClip: 1 }],
    ["a lone image that costs more", { mediaTokens: (_, parts) => (mediaIn(parts) > 1 ? 729 : 7000) }, {}],
    ["a cost that is rounded", { mediaTokens: () => 4.3, usage: (all) => ({ prompt_tokens: Math.ceil(all) }) }, {}],
    ["reasoning before each answer", { model: (right) => `<think>Red or blue?</think> ${right}` }, {}],
    [
      "cached tokens reported apart",
      { usage: (all, cached) => ({ prompt_tokens: all - cached, prompt_tokens_details: { cached_tokens: cached } }) },
      {},
    ],
    ...[1, 2, 3, 5, 6, 7, 9, 33].map((frames) => [`pairs of ${frames} frames a clip`, pairs, lists(3, frames)]),
    [
      "a large overhead for each clip",
      { ...vllm(), mediaTokens: ({ frames }) => 300 + 8 * frames.length },
      lists(10, 6),
    ],
    ["timestamps that grow longer", { ...vllm(), mediaTokens: pairedTokens({ tokens: 4 }) }, mp4(5, 9)],
  ])("passes with %s", async (_, behaviour, settings) => {
    const preflight = await preflightOf(await simulatedServer(behaviour), settings);
    expect(findingsOf(preflight)).toEqual([]);
    expect(checkOf(preflight, "frames").result).toBe("passed");
  });

  test.each([
    "max_tokens is too low",
    "Could not finish the message because max_tokens or model output limit was reached.",
  ])("passes though one token gets the error: %s", async (message) => {
    const server = await simulatedServer();
    server.answerCheck = (call) => (call.body.max_tokens === 1 ? refusal(400, message) : server.answer(call));
    expect(await preflightOf(server)).toMatchObject({ faults: [], warnings: [], tokensPerFrame: 100 });
  });
});

describe("a silent fault stops the evaluation", () => {
  const keeps = (most, more) => ({ ...vllm(), alter: faults.keepsFirstFrames(most), ...more });
  const inPairs = { mediaTokens: pairedTokens() };
  const hidesCache = { usage: (all, cached) => ({ prompt_tokens: all - cached }) };
  test.each([
    ["only 32 frames of a list", keeps(32), lists(2, 48), /about 32 of the 48 frames of a clip.*--media-io-kwargs/],
    ["only 32 of 33", keeps(32, inPairs), lists(2, 33), /about 32 of the 33 frames/],
    ["only 32 of 34", keeps(32, inPairs), lists(2, 34), /about 32 of the 34 frames/],
    ["only 32 frames of a file", keeps(32, inPairs), mp4(10, 6), /about 32 of the 60 frames/],
    ["only the last clips", { ...vllm(), alter: faults.keepsLastMedia(4) }, lists(10, 6), /about 4 of the 10 clips/],
    ["all but the oldest image", { alter: faults.keepsLastMedia(59) }, {}, /about 59 of the 60 frames/],
    ["only the newest images", { alter: faults.keepsLastMedia(5), ...hidesCache, ...weak }, {}, /about 5 of the 60/],
    ["only one image", { alter: faults.keepsLastMedia(1) }, {}, /of the 60 frames/],
  ])("when the server keeps %s", async (_, behaviour, settings, message) => {
    const preflight = await preflightOf(await simulatedServer(behaviour), settings);
    expect(preflight.faults).toEqual([{ reason: "FRAMES_DROPPED", message: expect.stringMatching(message) }]);
  });

  const shrinking = (budget) => ({ ...vllm(), mediaTokens: pairedTokens({ budget }) });
  const uncounted = { alter: faults.keepsLastMedia(8), usage: () => undefined };
  const misfiled = { model: (right) => [null, { message: { content: null, reasoning_content: right } }] };
  test.each([
    ["frames shrink as a clip grows", shrinking(960), lists(2, 60), "FRAMES_SHRUNK", "longest_edge"],
    ["frames shrink a little", shrinking(1000), lists(2, 34), "FRAMES_SHRUNK", "longest_edge"],
    ["even a short video shrinks", shrinking(120), mp4(10, 6), "FRAMES_SHRUNK", "longest_edge"],
    [
      "images share a budget",
      { mediaTokens: (_, parts) => (mediaIn(parts) > 20 ? 64 : 256) },
      {},
      "FRAMES_SHRUNK",
      "pixels",
    ],
    [
      "clips are resampled to one length",
      { ...vllm(), mediaTokens: () => 900 },
      lists(3, 8),
      "VIDEO_RESAMPLED",
      "--delivery images",
    ],
    ["the earliest frames are dropped, with no counts", uncounted, {}, "FRAMES_DROPPED", "longer context"],
    [
      "they are dropped after they were counted",
      { ...uncounted, usage: undefined, countsFirst: true },
      {},
      "FRAMES_DROPPED",
      "longer context",
    ],
    [
      "the answer is filed under reasoning",
      { ...vllm(), ...misfiled },
      {},
      "ANSWER_IN_REASONING",
      "--reasoning-parser",
    ],
    ["so is a blind trial's", misfiled, { blind: true }, "ANSWER_IN_REASONING", "reasoning parser"],
  ])("when %s, unless the user accepts that", async (_, { usage, ...behaviour }, settings, reason, remedy) => {
    const server = await simulatedServer({ ...behaviour, ...(usage && { usage }) });
    const { faults } = await preflightOf(server, settings);
    expect(faults).toEqual([{ reason, message: expect.stringContaining(remedy) }]);
    expect(faults[0].message).toContain(`--accept-fault ${reason}`);
    const accepted = await preflightOf(server, { ...settings, acceptedFaults: [reason] });
    expect(accepted.faults).toEqual([]);
    expect(findingsOf(accepted)).toContain(`warning ${reason}`);
  });

  test("when media parts are dropped, before the large request is asked for", async () => {
    const server = await simulatedServer({ alter: faults.dropsMedia });
    expect(findingsOf(await preflightOf(server))).toEqual(["fault IMAGES_IGNORED"]);
    expect(Math.max(...server.checks.map(({ images }) => images.length))).toBe(4);
  });

  test.each([
    ["by the prompt's text", () => ({ alter: faults.servesStaleMedia() })],
    ["by its place", () => ({ alter: faults.servesStaleMedia(() => ""), ...weak })],
  ])("when media is cached %s", async (_, behaviour) => {
    const server = await simulatedServer(behaviour());
    // A cache by place gives itself away once it has been filled.
    await preflightOf(server);
    expect(findingsOf(await preflightOf(server))).toEqual(["fault STALE_MEDIA"]);
  });

  test("when a proxy caches whole replies by their text", async () => {
    const server = await simulatedServer();
    const cache = {};
    server.answerCheck = (call) => (cache[call.prompt] ??= server.answer(call));
    expect(findingsOf(await preflightOf(server))).toEqual(["fault STALE_MEDIA"]);
  });
});

describe("media moved ahead of text", () => {
  test.each([
    ["is a fault where it matters and the server shows it", vllm(), true, ["fault MEDIA_MOVED"]],
    ["is a warning where it changes no trial", vllm(), false, ["warning MEDIA_MOVED"]],
    ["is a warning where only the model's answer hints at it", {}, true, ["warning ORDER_UNCONFIRMED"]],
    ["goes unsaid where it neither shows nor matters", {}, false, []],
  ])("%s", async (_, kind, interleaved, findings) => {
    const preflight = await preflightOf(await simulatedServer({ ...kind, alter: faults.movesMediaFirst }), {
      interleaved,
    });
    expect(findingsOf(preflight)).toEqual(findings);
    expect(checkOf(preflight, "order").found.includes("--interleave-mm-strings")).toBe("listed" in kind);
  });

  test("is ruled out by the server's prompt, whatever the model says", async () => {
    const preflight = await preflightOf(await simulatedServer({ ...vllm(), ...weak }), { interleaved: true });
    expect(checkOf(preflight, "order").result).toBe("passed");
  });
});

describe("the largest trial", () => {
  test("that the server refuses is a fault that names the frame ceiling and the flag", async () => {
    const preflight = await preflightOf(await simulatedServer({ ...vllm(4096), context: 4096 }));
    expect(preflight.frameCeiling).toBe(34);
    const message = expect.stringMatching(/--max-model-len.*frame ceiling is 34 frames/);
    expect(preflight.faults).toEqual([{ reason: "CONTEXT_OVERFLOW", message }]);
  });

  test("must leave room for its reply, to the token", async () => {
    const text = 12 + Math.ceil((await preflightOf(await simulatedServer())).subject.largestTrial.textCharacters / 4);
    const needed = text + 6000 + 512;
    expect(await preflightOf(await simulatedServer(vllm(needed)))).toMatchObject({ faults: [], frameCeiling: 60 });
    expect(findingsOf(await preflightOf(await simulatedServer(vllm(needed - 1))))).toEqual(["fault CONTEXT_OVERFLOW"]);
    const unstated = await simulatedServer({ context: needed - 1, reservesReply: true });
    expect(findingsOf(await preflightOf(unstated))).toEqual(["fault CONTEXT_OVERFLOW"]);
  });

  test("that fails for no stated reason is a warning", async () => {
    const server = await simulatedServer();
    server.answerCheck = (call) => (call.images.length > 4 ? refusal(500, "oops") : server.answer(call));
    expect(findingsOf(await preflightOf(server))).toEqual(["warning PREFLIGHT_UNFINISHED"]);
  });
});

describe("what is not sure is one warning, the same each time", () => {
  let turn = 0;
  test.each([
    ["a weak model", weak, {}, "PICTURES_MISREAD"],
    ["a model that thinks its tokens away", thinksTooLong, {}, "NO_ROOM_TO_ANSWER"],
    ["replies that vary", { model: (right) => `${right} ${turn++}` }, {}, "REPLIES_VARY"],
    ["no counts", { usage: () => undefined }, {}, "NO_TOKEN_COUNTS"],
    ["counts of zero", { usage: () => ({ prompt_tokens: 0 }) }, {}, "NO_TOKEN_COUNTS"],
    ["counts of the text alone", { mediaTokens: () => 0 }, {}, "NO_TOKEN_COUNTS"],
    [
      "counts without the cache",
      { usage: (all, cached) => ({ prompt_tokens: all - cached }) },
      {},
      "COUNTS_OMIT_CACHE",
    ],
  ])("%s", async (_, behaviour, settings, reason) => {
    const server = await simulatedServer(behaviour);
    const first = await preflightOf(server, settings);
    expect(findingsOf(first)).toEqual([`warning ${reason}`]);
    const again = await preflightOf(server, settings);
    expect([again.faults, again.warnings]).toEqual([[], first.warnings]);
  });

  test("a weak model behind a count that never changes is not taken for blind", async () => {
    const preflight = await preflightOf(await simulatedServer({ ...weak, usage: () => ({ prompt_tokens: 100 }) }));
    expect(findingsOf(preflight)).toEqual(["warning PICTURES_MISREAD", "warning NO_TOKEN_COUNTS"]);
  });
});

test("settings that the profile cannot honour cost no request", async () => {
  const server = await simulatedServer();
  expect((await preflightOf(server, lists(3, 2))).faults).toMatchObject([{ reason: "DELIVERY_UNSUPPORTED" }]);
  expect(server.checks).toEqual([]);
});
