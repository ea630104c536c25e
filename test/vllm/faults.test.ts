import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { exchangesWith } from "../support/stand-ins/vllm-exchanges.ts";
import { doctor, MODELS, realVllm, run } from "./servers.ts";

const SMALL = [
  "--frame-size",
  "256x256",
  "--positions",
  2,
  "--frames-per-clip",
  2,
  "--max-tokens",
  2,
  "--limit-clips",
  1,
];
const ADAPTERS = [
  "--enable-lora",
  "--lora-modules",
  ...["language", "tower", "both"].map((name) => `${name}=${join(MODELS, "adapters", name)}`),
];

let dataset;
beforeAll(async () => {
  dataset = await makeNumberedDataset({ clips: 10, questions: 1 });
});

async function expectStop(server, flags, ...words) {
  const { code, stderr, trials } = await run(server, dataset, ...flags);
  expect([code, trials.length], stderr).toEqual([1, 0]);
  for (const word of words) expect(stderr.replace(/\s+/g, " ")).toContain(word);
}

describe("vLLM with its own defaults", () => {
  const server = realVllm("tiny-qwen3-vl", ADAPTERS);

  test("answers as recorded", async () => {
    await expect(await exchangesWith(server)).toMatchFileSnapshot("recorded/qwen3-defaults.json");
  });

  const LONG = ["--delivery", "mp4", "--max-tokens", 2, "--limit-clips", 1, "--at-positions", 1];
  test("shrinks the frames of a long context, which stops a run", () =>
    expectStop(server, LONG, "FRAMES_SHRUNK", "longest_edge"));

  test("is measured as it is when the user says so, and the report records that", async () => {
    const { code, report } = await run(server, dataset, ...LONG, "--accept-fault", "FRAMES_SHRUNK");
    expect([code, report.provenance.preflight.acceptedFaults]).toEqual([0, ["FRAMES_SHRUNK"]]);
  });

  test("drops the frames of a long list, which stops a run", () =>
    expectStop(
      server,
      [...SMALL, "--delivery", "frame-lists", "--frames-per-clip", 40],
      "FRAMES_DROPPED",
      "--media-io-kwargs",
    ));

  test("refuses processor options in a request, and the flag is named", () =>
    expectStop(
      server,
      [...SMALL, "--extra-body", '{"mm_processor_kwargs":{"do_resize":true}}'],
      "--trust-request-mm-kwargs",
    ));

  test.each([
    ["tower", "TOWER_LORA_SKIPPED"],
    ["both", "TOWER_LORA_UNCONFIRMED"],
  ])("skips the vision weights of the adapter %s, which stops a run", (adapter, reason) =>
    expectStop(server, [...SMALL, "--served-model", adapter], reason, "--enable-tower-connector-lora"),
  );

  test("serves an adapter of the language model alone", async () => {
    expect((await run(server, dataset, ...SMALL, "--served-model", "language")).code).toBe(0);
  });

  describe("beside a replica with fewer pixels and a short queue", () => {
    const other = realVllm("tiny-qwen3-vl", [
      '--mm-processor-kwargs={"min_pixels":1024,"max_pixels":16384}',
      "--max-num-queued-reqs=1",
      "--max-num-seqs=1",
    ]);

    test("stops a run", () =>
      expectStop(
        server,
        [...SMALL, "--endpoint", other.url],
        "REPLICAS_DIFFER",
        "18 tokens a frame",
        "66 tokens a frame",
      ));

    test("whose overload is waited out", async () => {
      const { code, report, trials } = await run(
        other,
        dataset,
        ...SMALL,
        "--limit-clips",
        10,
        "--max-tokens",
        30,
        "--concurrency",
        10,
      );
      expect([code, report.complete]).toEqual([0, true]);
      const metrics = await (await fetch(new URL("/metrics", other.url))).text();
      expect(metrics).toMatch(/^vllm:admission_rejections_total\S* [1-9]/m);
      expect(trials.length).toBeGreaterThan(30);
    });
  });
});

describe("vLLM with a reasoning parser, that tells its flags", () => {
  // On a CPU it cannot be started with --enable-tower-connector-lora, so only the stand-in applies such weights.
  const flags = [...ADAPTERS, "--reasoning-parser=deepseek_r1"];
  const server = realVllm("tiny-qwen3-vl", flags, { VLLM_SERVER_DEV_MODE: "1" });

  test("files a reply that never closes its thoughts under reasoning, which stops a run", () => {
    // Random weights never end a reply of their own accord, so the first vowel does.
    const stop = JSON.stringify({ stop: ["a", "e", "i", "o"], include_stop_str_in_output: true });
    return expectStop(
      server,
      [...SMALL, "--max-tokens", 50, "--extra-body", stop],
      "ANSWER_IN_REASONING",
      "--reasoning-parser",
    );
  });

  test("says that it skips the vision weights of an adapter that has both kinds", async () => {
    const { faults } = await doctor(server, ...SMALL, "--served-model", "both");
    expect(faults).toMatchObject([{ reason: "TOWER_LORA_SKIPPED" }]);
  });

  test("is never asked a prompt with an unknown placeholder", async () => {
    const settings = join(dataset.videos, "settings.json");
    await writeFile(settings, JSON.stringify({ prompt: "{subtitles} {question} {options}" }));
    const { code, stderr, trials } = await run(server, dataset, "--settings", settings);
    expect([code, trials.length, stderr]).toEqual([2, 0, expect.stringContaining("{subtitles}")]);
  });
});
