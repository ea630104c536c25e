import { expect, test } from "vitest";
import { resolveSettings } from "../../../../../core/protocols/settings.ts";
import { typicalLargestTrial } from "../../../../../core/protocols/typical-trial.ts";
import { droppedFrames } from "../../../../../services/inference-gateway/preflight/dropped-frames.ts";
import { reviewSettings } from "../../../../../services/inference-gateway/servers/review.ts";
import { faults, simulatedServer } from "../../../../support/stand-ins/simulated-server.ts";
import { checkOf, findingsOf, preflightOf, vllm } from "./bench.ts";

/** A token for every 20 pixels, by the JPEG's own header. */
function byPixels({ frames: [jpeg] }) {
  const header = jpeg.indexOf("ffc0", 0, "hex");
  return Math.round((jpeg.readUInt16BE(header + 5) * jpeg.readUInt16BE(header + 7)) / 20);
}

const budgets = ["text", "4f@1k", "8f@4k", "12f@1k", "24f@1k"];
const longest = ({ checks }) => Math.max(...checks.map(({ images }) => images.length));

test("a sound server is tried on the budget with the most pixels and on the one with the most frames", async () => {
  const server = await simulatedServer({ ...vllm(), mediaTokens: byPixels });
  const preflight = await preflightOf(server, { budgets });
  expect(findingsOf(preflight)).toEqual([]);
  expect(preflight.subject.largestTrial).toMatchObject({ frames: 8, frameWidth: 84, frameHeight: 47 });
  expect(longest(server)).toBe(24);
  expect(server.checks.some(({ images }) => images.length === 12)).toBe(false);

  const verdict = (width, height, promptTokens) => {
    const request = { messages: [{ parts: [Array(4).fill("frame")] }], frameSize: { width, height } };
    return droppedFrames([preflight], preflight.endpoint, request, { promptTokens });
  };
  expect(verdict(42, 23, 4 * 48)).toBeUndefined();
  expect(verdict(42, 23, 3 * 48)).toMatch(/dropped frames/);
  expect(verdict(84, 47, 3 * 197)).toMatch(/dropped frames/);
  expect(verdict(23, 42, 10)).toBeUndefined();
});

test.each([
  ["a stated context", vllm(2000), "fit", /do not fit: 24f@1k\. .*--frame-ceiling 17\./],
  ["a context that is not stated", { context: 1100 }, "fit", /do not fit: 12f@1k, 24f@1k\. .*--frame-ceiling 8\./],
  [
    "a context that pixels fill",
    { ...vllm(1600), mediaTokens: byPixels },
    "fit",
    /do not fit: 8f@4k\. .*--frame-ceiling 6\./,
  ],
  [
    "frames that are dropped",
    { alter: faults.keepsLastMedia(16) },
    "frames",
    /do not fit: 24f@1k\. .*--frame-ceiling 12\./,
  ],
])("with %s, the refusal names the budgets and a ceiling", async (_, behaviour, name, words) => {
  const check = checkOf(await preflightOf(await simulatedServer(behaviour), { budgets }), name);
  expect(check).toMatchObject({ result: "fault", found: expect.stringMatching(words) });
});

test("a profile's limit on images is held against every budget", () => {
  const settings = resolveSettings({ protocol: "budget", budgets: ["64f@900k", "4000f@1k"] });
  const proposal = { server: { profile: "openai", serves: "m" }, servedModel: "m", generation: settings };
  const [fault] = reviewSettings({ ...proposal, largestTrial: typicalLargestTrial(settings) }).faults;
  expect(fault.message).toMatch(/do not fit: 4000f@1k\. .*--frame-ceiling 64\./);
});

test("a grid of text alone sends no picture", async () => {
  const server = await simulatedServer();
  expect((await preflightOf(server, { budgets: ["text"] })).faults).toEqual([]);
  expect(server.checks.map(({ images }) => images)).toEqual([[]]);
});
