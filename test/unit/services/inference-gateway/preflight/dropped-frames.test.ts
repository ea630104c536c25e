import { describe, expect, test } from "vitest";
import { range } from "../../../../../core/base/collections.ts";
import { droppedFrames } from "../../../../../services/inference-gateway/preflight/dropped-frames.ts";
import { makeClip } from "../../../../../services/inference-gateway/preflight/subject.ts";
import { faults, pairedTokens, simulatedServer } from "../../../../support/stand-ins/simulated-server.ts";
import { preflightOf, vllm } from "./bench.ts";

/** What is said of a trial of so many clips, with next to no text to hide a loss or to pad an honest count. */
async function verdictOn(preflight, clips, frames) {
  const { subject } = preflight;
  const parts = await Promise.all(
    range(clips).map((clip) => makeClip(subject, { frames, colour: "red", seed: `${clip}` })),
  );
  const request = { messages: [{ role: "user", parts: [...parts, "?"] }], generation: subject.generation };
  return droppedFrames([preflight], preflight.endpoint, request, (await subject.ask(request)).reply);
}

const apart = (all, cached) => ({ prompt_tokens: all - cached, prompt_tokens_details: { cached_tokens: cached } });

describe.each([
  ["images", {}, { framesPerClip: 6 }],
  ["images whose cached tokens are reported apart", { usage: apart }, { framesPerClip: 6 }],
  ["pairs of frames", { ...vllm(), mediaTokens: pairedTokens() }, { delivery: "frame-lists", framesPerClip: 8 }],
  ["an odd number of them", { ...vllm(), mediaTokens: pairedTokens() }, { delivery: "frame-lists", framesPerClip: 3 }],
])("with %s", (_, behaviour, settings) => {
  test("honest counts raise no alarm, cached or not, and a loss that begins later does", async () => {
    const server = await simulatedServer(behaviour);
    const preflight = await preflightOf(server, { ...settings, positions: 4 });
    for (const clips of [1, 4, 4]) expect(await verdictOn(preflight, clips, settings.framesPerClip)).toBeUndefined();

    server.behaviour.alter = faults.keepsLastMedia(settings.delivery ? 2 : 23);
    for (const _ of ["new", "cached"]) {
      expect(await verdictOn(preflight, 4, settings.framesPerClip)).toMatch(/dropped frames: it counted/);
    }
  });
});

test.each([
  ["leave out the cache", { usage: (all, cached) => ({ prompt_tokens: all - cached }) }, {}],
  ["are of frames that shrink", { mediaTokens: (_, parts) => (parts.length > 10 ? 20 : 100) }, {}],
  ["are of frames of another size", {}, { frameSizesVary: true }],
])("counts that %s fail no trial", async (_, behaviour, shape) => {
  const server = await simulatedServer(behaviour);
  const preflight = await preflightOf(server, { positions: 4, ...shape });
  server.behaviour.mediaTokens = () => 10;
  expect(await verdictOn(preflight, 4, 6)).toBeUndefined();
});
