import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Spliced, writeJson } from "../../../../../services/inference-gateway/servers/json.ts";
import { anthropic, anthropicReply, azure, gemini, geminiReply, openai } from "../../../../support/stand-ins/hosted.ts";
import {
  chatLogprobs,
  chatReply,
  llamaCpp,
  ollama,
  plain,
  sglang,
  transformers,
} from "../../../../support/stand-ins/self-hosted.ts";
import { clip, connected, KEY } from "../../../../support/stand-ins/serve.ts";
import { vllm } from "../../../../support/stand-ins/vllm.ts";

const MP4 = { mp4: Buffer.from(btoa("file")), frames: 60, frameSeconds: 0.5 };

async function bodyOf(standIn, parts, settings) {
  const { ask, last } = await connected(standIn);
  expect(await ask(parts, settings)).toHaveProperty("reply");
  return last().body;
}

async function attemptOf(standIn, answer, settings) {
  const { server, ask } = await connected(standIn());
  server.next = answer;
  return ask(undefined, settings);
}

test("a body is JSON, with the cached frames in it as the very same buffers", () => {
  const written = (value) => Buffer.concat(writeJson(value)).toString();
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: "binary" }), (value) => written(value) === JSON.stringify(value)),
    { seed: 1 },
  );
  const [frame] = clip("a", 1);
  expect(writeJson({ url: new Spliced("data:", frame) })[1]).toBe(frame);
});

describe("deliveries", () => {
  test("images keep their places among the text, and the temperature is always sent", async () => {
    const image = (data) => ({ type: "image_url", image_url: { url: `data:image/jpeg;base64,${btoa(data)}` } });
    const content = [image("a0"), image("a1"), { type: "text", text: 'Then "this"' }, image("b0")];
    expect(await bodyOf(vllm(), [clip("a", 2), 'Then "this"', clip("b", 1)])).toEqual({
      model: "m",
      temperature: 0,
      max_tokens: 9,
      messages: [
        { role: "system", content: "Be brief." },
        { role: "user", content },
      ],
    });
  });

  test("vLLM keeps every frame of a list that is longer than its default of 32", async () => {
    const { server, ask } = await connected(vllm({ trusts: true }));
    const parts = [clip("a", 2), clip("b", 40), "Which?"];
    await ask(parts, { delivery: "frame-lists" }, { mediaOptions: {} });
    await ask(parts, { delivery: "frame-lists" });
    const [told, untold] = server.seen.map(({ media }) => media.map(({ frames }) => frames.map(String)));
    expect(told).toEqual(parts.slice(0, 2).map((frames) => frames.map((frame) => atob(frame))));
    expect(untold[1]).toHaveLength(32);
  });

  test.each([
    [transformers, { chat_template_kwargs: { num_frames: 60 } }],
    [sglang, {}],
    [plain, {}],
  ])("an MP4 goes with its frame count, where the server takes one (%#)", async (standIn, fields) => {
    const { messages, ...body } = await bodyOf(standIn(), [MP4, "Which?"], { delivery: "mp4" });
    expect(messages[1].content[0]).toEqual({
      type: "video_url",
      video_url: { url: `data:video/mp4;base64,${MP4.mp4}` },
    });
    expect(body).toEqual({ model: "m", temperature: 0, max_tokens: 9, ...fields });
  });

  test.each([
    [sglang, "frame-lists"],
    [llamaCpp, "mp4"],
    [ollama, "mp4"],
    [openai, "mp4"],
    [gemini, "frame-lists"],
  ])("one that the server does not take is refused, not sent otherwise (%#)", async (standIn, delivery) => {
    const { fault } = await attemptOf(standIn, undefined, { delivery });
    expect(fault).toMatchObject({ kind: "permanent", reason: "DELIVERY_UNSUPPORTED" });
  });

  test("vLLM echoes its prompt when asked", async () => {
    const { ask } = await connected(vllm());
    const { reply } = await ask(["one", clip("a", 1), "two"], {}, { echoPrompt: true });
    expect(reply.promptText).toBe("Be brief.one<media>two");
  });

  test("Anthropic gets blocks, a version and no temperature", async () => {
    const { ask, last } = await connected(anthropic(), { headers: { "X-Team": "video" } });
    await ask([clip("a", 1), "Which?"]);
    const image = { type: "image", source: { type: "base64", media_type: "image/jpeg", data: btoa("a0") } };
    expect(last().headers).toMatchObject({ "anthropic-version": "2026-10-21", "x-team": "video" });
    expect(last().body).toEqual({
      model: "claude",
      max_tokens: 9,
      system: "Be brief.",
      messages: [{ role: "user", content: [image, { type: "text", text: "Which?" }] }],
    });
  });

  test("Gemini gets inline data, and the rate of a file", async () => {
    const image = { inlineData: { mimeType: "image/jpeg", data: btoa("a0") } };
    expect(await bodyOf(gemini(), [clip("a", 1), "Which?"])).toEqual({
      generationConfig: { temperature: 0, maxOutputTokens: 9 },
      systemInstruction: { parts: [{ text: "Be brief." }] },
      contents: [{ role: "user", parts: [image, { text: "Which?" }] }],
    });
    const { contents } = await bodyOf(gemini(), [MP4, "Which?"], { delivery: "mp4" });
    expect(contents[0].parts[0]).toEqual({
      inlineData: { mimeType: "video/mp4", data: `${MP4.mp4}` },
      videoMetadata: { fps: 2 },
    });
  });
});

describe("settings", () => {
  test.each([
    [vllm(), "off", { chat_template_kwargs: { enable_thinking: false } }],
    [sglang(), "on", { chat_template_kwargs: { enable_thinking: true } }],
    [llamaCpp(), "off", { chat_template_kwargs: { enable_thinking: false } }],
    [transformers(), "off", { chat_template_kwargs: { enable_thinking: false } }],
    [openai("gpt-5.1"), "off", { reasoning_effort: "none", temperature: 0 }],
    [openai("gpt-5.1"), "on", { reasoning_effort: "medium" }],
    [openai("gpt-5.1"), undefined, { max_completion_tokens: 9 }],
    [anthropic(), "on", { thinking: { type: "adaptive" } }],
    [anthropic(), "off", { thinking: { type: "disabled" } }],
    [gemini(), "off", { generationConfig: { thinkingConfig: { thinkingBudget: 0 } } }],
  ])("thinking is switched in the server's own words (%#)", async (standIn, thinking, fields) => {
    expect(await bodyOf(standIn, undefined, { thinking })).toMatchObject(fields);
  });

  test("extra fields merge deeply, and a null removes one", async () => {
    const extraBody = { seed: 1, temperature: null, chat_template_kwargs: { style: ["a"] } };
    const body = await bodyOf(vllm(), undefined, { thinking: "off", extraBody });
    expect(body).toMatchObject({ seed: 1, chat_template_kwargs: { enable_thinking: false, style: ["a"] } });
    expect(body).not.toHaveProperty("temperature");
  });

  test.each([
    ["SETTING_REFUSED", transformers, undefined, { extraBody: { top_k: 1 } }],
    ["THINKING_UNSUPPORTED", plain, undefined, { thinking: "off" }],
    ["PROBABILITIES_UNSUPPORTED", transformers, undefined, { optionProbabilities: true }],
    ["PROBABILITIES_UNSUPPORTED", anthropic, undefined, { optionProbabilities: true }],
    ["SETTING_IGNORED", plain, undefined, { optionProbabilities: true }],
    ["SETTING_IGNORED", vllm, chatReply({ reasoning: "Hm." }), { thinking: "off" }],
    ["SETTING_IGNORED", vllm, chatReply({ content: "<think>Hm.</think>B" }), { thinking: "off" }],
  ])("%s: a setting is never silently ignored (%#)", async (reason, standIn, answer, settings) => {
    expect((await attemptOf(standIn, answer, settings)).fault).toMatchObject({ kind: "permanent", reason });
  });

  test("an empty reasoning block is no thinking", async () => {
    const answer = chatReply({ content: "<think>\n\n</think>B" });
    expect(await attemptOf(vllm, answer, { thinking: "off" })).toHaveProperty("reply");
  });
});

describe("replies", () => {
  const thought = (text) => ({ content: { parts: [{ text, thought: true }, { text: "B" }] } });
  const blocked = { body: { promptFeedback: { blockReason: "PROHIBITED_CONTENT" } } };

  // biome-ignore format: a table
  test.each([
    [vllm, chatReply({ content: null, reasoning: "Hm" }, { finish_reason: "length" }), { text: "", reasoning: "Hm", finish: "length" }],
    [sglang, chatReply({ reasoning_content: "Hm" }), { text: "B", reasoning: "Hm" }],
    [openai, chatReply({ content: null, refusal: "No." }), { text: "No.", finish: "refusal" }],
    [openai, chatReply({}, { finish_reason: "content_filter" }), { finish: "refusal" }],
    [anthropic, anthropicReply({ content: [{ type: "thinking", thinking: "Hm" }, { type: "text", text: "B" }] }), { text: "B", reasoning: "Hm" }],
    [anthropic, anthropicReply({ content: [], stop_reason: "refusal" }), { text: "", finish: "refusal" }],
    [anthropic, anthropicReply({ stop_reason: "max_tokens" }), { finish: "length" }],
    [gemini, geminiReply(thought("Hm")), { text: "B", reasoning: "Hm" }],
    [gemini, blocked, { text: "", finish: "refusal" }],
    [gemini, geminiReply({ content: { role: "model" }, finishReason: "MAX_TOKENS" }), { text: "", finish: "length" }],
    ...["SAFETY", "PROHIBITED_CONTENT", "RECITATION", "OTHER"].map((finishReason) => [gemini, geminiReply({ content: undefined, finishReason }), { finish: "refusal" }]),
  ])("reasoning, refusals and truncation are kept apart from the answer (%#)", async (standIn, answer, reply) => {
    expect((await attemptOf(standIn, answer)).reply).toMatchObject(reply);
  });

  const LIKELY = { B: 0.5, " B": 0.125, A: 0.25, The: 0.125 };
  const FOUND = { B: 0.625, A: 0.25 };

  test.each([
    ["B", [["B", LIKELY], ["<|im_end|>"]], FOUND],
    ["B. A red C", [["B", LIKELY], ["."], [" A"], [" red"], [" C"]], FOUND],
    ["I think B", [["I"], [" think"], [" B", LIKELY]], FOUND],
    ["Answer: (B)", [["A"], ["nswer"], [":"], [" ("], ["B", LIKELY], [")"]], FOUND],
    ["B", [["<think>"], ["B"], [" or"], [" C"], ["</think>"], ["B", LIKELY], ["<|EOS_B|>"]], FOUND],
    ["Not C but B", [["Not"], [" C"], [" but"], [" B", LIKELY]], {}],
    ["Cup", [["C"], ["up"]], {}],
  ])("the probabilities of %j are those at its letter, not renormalised", async (content, steps, byLetter) => {
    const answer = chatReply({ content }, { logprobs: chatLogprobs(...steps) });
    const { reply } = await attemptOf(vllm, answer, { optionProbabilities: true });
    const close = Object.entries(byLetter).map(([letter, chance]) => [letter, expect.closeTo(chance, 9)]);
    expect(reply.optionProbabilities.byLetter).toEqual(Object.fromEntries(close));
  });

  test("Gemini leaves out a logarithm of zero", async () => {
    const { server, ask, last } = await connected(gemini());
    const logprobsResult = { chosenCandidates: [{ token: "B" }], topCandidates: [{ candidates: [{ token: "B" }] }] };
    server.next = geminiReply({ logprobsResult });
    const { reply } = await ask(undefined, { optionProbabilities: true });
    expect(last().body.generationConfig).toMatchObject({ responseLogprobs: true, logprobs: 20 });
    expect(reply.optionProbabilities).toEqual({ byLetter: { B: 1 } });
  });
});

test.each([
  ["claude-haiku-4-5", { type: "enabled", budget_tokens: 3000 }],
  ["claude-opus-4-5-20251101", { type: "enabled", budget_tokens: 3000 }],
  ["claude-sonnet-4-20250514", { type: "enabled", budget_tokens: 3000 }],
  ["claude-sonnet-4-6", { type: "adaptive" }],
  ["claude-opus-5-5", { type: "adaptive" }],
])("%s is asked to think as %j", async (model, thinking) => {
  const body = await bodyOf({ ...anthropic(), model }, undefined, { thinking: "on", maxTokens: 4000 });
  expect(body.thinking).toEqual(thinking);
});

test.each(["/openai/deployments/mine", "/openai/v1"])("an Azure deployment is reached under %s", async (base) => {
  const { identity, ask, last } = await connected(azure(base));
  expect([identity, (await ask()).reply.text]).toEqual([{ profile: "azure", serves: "mine" }, "B"]);
  expect(last().headers["api-key"]).toBe(KEY);
  expect(last().body).toMatchObject({ max_completion_tokens: 9 });
  expect((await ask([clip("a", 51), "Which?"])).fault.message).toContain("at most 50 images");
});
