import sharp from "sharp";
import request from "supertest";
import { afterAll, describe, expect, it } from "vitest";
import { planSuite } from "../../../calibration/probes/suite.ts";
import { startCalibrationServer } from "../../../calibration/server.ts";
import { CALIBRATION_FINGERPRINT } from "../../../core/evaluation/serving/calibration.ts";
import { readChoice } from "../../../core/scoring/answers/choice.ts";
import { chatBody, jpegsOf, promptOf } from "./client.ts";

const probes = planSuite(3, 0);
const motion = probes[1].rows.find(({ task }) => task === "AR");
const [first, probe, last] = await Promise.all(probes.map(({ scene }) => jpegsOf(scene, 4)));
const server = await startCalibrationServer({ curve: [100, 0, 100] });
afterAll(() => server.close());

const post = (body) => request(server.url).post("/chat/completions").send(body);
const send = (jpegs, text = promptOf(motion)) => post(chatBody(server.model, jpegs, text));
const ask = async (jpegs, text) => (await send(jpegs, text).expect(200)).body.choices[0].message.content;

describe("its answers", () => {
  it("follow the probe's place among the frames", async () => {
    expect(await ask(probe)).toBe(motion.answer);
    expect(await ask([...probe, ...first, ...last])).toBe(motion.answer);
    expect(await ask([...first, ...last, ...probe])).toBe(motion.answer);
    expect([..."ABCD".replace(motion.answer, "")]).toContain(await ask([...first, ...probe, ...last]));
  });

  it("find the place among repeated backgrounds and other footage", async () => {
    const create = { width: 64, height: 48, channels: 3, background: "teal" };
    const other = Array(4).fill(await sharp({ create }).greyscale().jpeg().toBuffer());
    expect(await ask([...other, ...other, ...probe])).toBe(motion.answer);
    expect(await ask([...other, ...probe, ...other])).toBe(await ask([...first, ...probe, ...last]));
  });

  it("give the opposite direction for frames in reverse", async () => {
    const opposite = { left: "right", right: "left", up: "down", down: "up" }[probes[1].scene.direction];
    expect(motion.options["ABCD".indexOf(await ask(probe.toReversed()))]).toBe(opposite);
  });

  it("come from the pixels, whatever the dataset says", async () => {
    const { scene, rows } = probes[0];
    const row = { ...rows.find(({ task }) => task === "AP"), options: ["red", "green"] };
    expect(await ask(await jpegsOf({ ...scene, colour: "red" }, 2), promptOf(row))).toBe("A");
    expect(await ask(await jpegsOf({ ...scene, colour: "green" }, 2), promptOf(row))).toBe("B");
    expect(await ask(await jpegsOf({ ...scene, colour: "blue" }, 2), promptOf(row))).toMatch(/^None of the options/);
  });

  it.each([
    ["no frames", [], /No frame shows/],
    ["a missing probe", [...first, ...last], /No frame shows/],
    ["shuffled frames", [probe[0], probe[2], probe[1], probe[3]], /do not settle/],
    ["one frame repeated", Array(4).fill(probe[0]), /do not settle/],
    ["a frame of another clip", [probe[0], first[1], probe[2], probe[3], ...last], /exactly one segment/],
    ["a dropped frame", [...first.slice(1), ...last, ...probe], /exactly one segment/],
    ["the probe twice", [...probe, ...first, ...last, ...probe], /exactly one segment/],
  ])("pick no option for %s", async (_fault, frames, reason) => {
    const text = await ask(frames);
    expect(text).toMatch(reason);
    expect(readChoice(text, motion.options)).toBeUndefined();
  });

  it("pick no option for another dataset's question", async () => {
    const text = promptOf({ question: "What does the man hold?", options: ["Cup", "Hat"] });
    expect(await ask(probe, text)).toMatch(/only the questions of generated probes/);
  });
});

describe("its API", () => {
  it("is on loopback, lists its model and says that it is healthy", async () => {
    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/v1$/);
    const { body } = await request(server.url).get("/models").expect(200);
    expect(body).toMatchObject({ object: "list", data: [{ id: "framegauge-calibration", object: "model" }] });
    await request(new URL(server.url).origin).get("/health").expect(200);
  });

  it("marks replies as a calibration, and counts tokens for each frame", async () => {
    const [two, four] = [(await send(probe.slice(0, 2))).body, (await send(probe)).body];
    expect(four).toMatchObject({ system_fingerprint: CALIBRATION_FINGERPRINT, choices: [{ finish_reason: "stop" }] });
    expect(four.usage.prompt_tokens - two.usage.prompt_tokens).toBe(2 * (12 * 9 + 2));
    expect(four.usage.total_tokens).toBe(four.usage.prompt_tokens + 1);
  });

  const withImage = (url) => ({
    model: server.model,
    messages: [{ role: "user", content: [{ type: "image_url", image_url: { url } }] }],
  });
  it.each([
    ["an unknown model", () => post(chatBody("other", [], "Hello")), 404, /"other" does not exist/],
    ["an unknown path", () => request(server.url).get("/embeddings"), 404, /GET \/v1\/embeddings/],
    ["no messages", () => post({ model: server.model }), 400, /^messages: /],
    ["streaming", () => post({ ...chatBody(server.model, [], "Hello"), stream: true }), 400, /does not stream/],
    ["broken JSON", () => request(server.url).post("/chat/completions").type("json").send("{"), 400, /JSON/],
    ["an image by address", () => post(withImage(`${server.url}/frame.jpg`)), 400, /data URL/],
    ["a broken image", () => send([probe[0].subarray(0, 100)]), 400, /cannot be decoded/],
  ])("refuses %s with OpenAI's error body", async (_fault, call, status, message) => {
    const { body } = await call().expect(status);
    expect(body.error).toEqual({
      message: expect.stringMatching(message),
      type: "invalid_request_error",
      param: null,
      code: expect.any(String),
    });
  });

  it("closes without waiting for a reply that it holds back", async () => {
    const slow = await startCalibrationServer({ curve: "stable", latencyMs: 600_000 });
    const body = chatBody(slow.model, [], "Hello");
    await expect(request(slow.url).post("/chat/completions").timeout(200).send(body)).rejects.toThrow(/Timeout/);
    await slow.close();
  });

  it("names a port that is taken, and a curve that cannot be planted", async () => {
    const port = Number(new URL(server.url).port);
    await expect(startCalibrationServer({ curve: "stable", port })).rejects.toThrow(`Cannot listen on port ${port}`);
    await expect(startCalibrationServer({ curve: [100, 120] })).rejects.toMatchObject({ reason: "CURVE_INVALID" });
  });
});
