// The share of the prompt that real vLLM prefills, by its own `cached_tokens`. docs/methods.md gives the figures.
import { writeFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { range } from "../../core/base/collections.ts";
import { ffmpegIn } from "../support/data/videos.ts";
import { scratch } from "../support/scratch.ts";
import { realVllm, run } from "./servers.ts";

const [CLIPS, POSITIONS] = [12, 4];
/** Enough for a few trials, as a GPU's cache is for real frames. */
const CACHE = ["--num-gpu-blocks-override=100", "--max-model-len=2048"];
const server = realVllm("tiny-qwen3-vl", [
  ...CACHE,
  "--enable-prefix-caching",
  "--enable-prompt-tokens-details",
  "--trust-request-mm-kwargs",
]);

async function makeDataset() {
  const videos = scratch();
  for (const id of range(CLIPS))
    await ffmpegIn(videos, `-f lavfi -i testsrc2=s=256x256:d=2,hue=h=${30 * id} -pix_fmt yuv420p ${id}.mp4`);
  const rows = range(CLIPS).map((id) => ({
    id: `q${id}`,
    video: `${id}.mp4`,
    question: "Question?",
    options: ["Cup", "Hat"],
    answer: "A",
  }));
  await writeFile(`${videos}/questions.jsonl`, rows.map((row) => JSON.stringify(row)).join("\n"));
  return { videos, path: `${videos}/questions.jsonl` };
}

/** A run asks a clip's positions one after another. The authors ask every clip at one position before the next. */
async function shareInAuthorsOrder(trials) {
  let [sent, cached] = [0, 0];
  for (const condition of range(POSITIONS + 1).reverse()) {
    for (const trial of trials.filter((_, place) => place % (POSITIONS + 1) === condition)) {
      const request = {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ ...trial, cache_salt: "authors" }),
      };
      const { usage } = await (await fetch(`${server.url}/chat/completions`, request)).json();
      sent += usage.prompt_tokens;
      cached += usage.prompt_tokens_details?.cached_tokens ?? 0;
    }
  }
  return 1 - cached / sent;
}

// Of the 17 clips in a question's five trials, 4 follow a prefix that an earlier trial has. One MP4 shares none.
test.each([
  ["images", 13 / 17],
  ["frame-lists", 13 / 17],
  ["mp4", 1],
])("%s: our order prefills what the model of the cache says", async (delivery, modelled) => {
  const flags = `--delivery ${delivery} --positions ${POSITIONS} --frames-per-clip 4 --frame-size 256x256 --max-tokens 1 --concurrency 1 --skip-preflight`;
  const { report, trials, stderr } = await run(server, await makeDataset(), ...flags.split(" "));
  expect(trials, stderr).toHaveLength(CLIPS * (POSITIONS + 1));
  const { promptTokens = 1, cachedTokens = 0 } = report.provenance.prefill ?? {};
  const [ours, theirs] = [1 - cachedTokens / promptTokens, await shareInAuthorsOrder(trials)];
  console.log(`${delivery}: ${ours.toFixed(3)} prefilled, against ${theirs.toFixed(3)} in the authors' order`);
  expect(Math.abs(ours - modelled)).toBeLessThan(0.05);
  expect(theirs).toBeGreaterThan(0.9);
});
