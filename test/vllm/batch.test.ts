import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { launchFlags } from "../support/launch-line.ts";
import { scratch } from "../support/scratch.ts";
import { VLLM } from "./servers.ts";

test("`vllm run-batch` takes the requests of two deliveries, and its errors leave calls pending", async () => {
  const [cwd, dataDir, { path, videos }] = [
    scratch(),
    scratch(),
    await makeNumberedDataset({ clips: 3, questions: 1 }),
  ];
  const cli = (...args) => runCli([...args, "--data-dir", dataDir], { cwd });
  const linesIn = (file) => readFileSync(join(cwd, file), "utf8").split("\n").filter(Boolean);
  async function exportOf(delivery) {
    const small = ["--positions", 2, "--frames-per-clip", 2, "--frame-size", "128x96", "--max-tokens", 2];
    const model = ["--offline", "--model", "m", "--checkpoint", "s1", "--delivery", delivery];
    const { id } = JSON.parse(
      (await cli("run", "--dataset", path, "--videos", videos, ...small, ...model, "--json")).stdout,
    );
    await cli("export-requests", id, "in.jsonl");
    return { id, lines: linesIn("in.jsonl") };
  }
  const runs = [await exportOf("images"), await exportOf("mp4")];
  const [first, ...others] = runs.flatMap(({ lines }) => lines);
  writeFileSync(join(cwd, "in.jsonl"), [first.replace('"max_tokens":2', '"max_tokens":999999'), ...others].join("\n"));
  const files = ["-i", join(cwd, "in.jsonl"), "-o", join(cwd, "all.jsonl")];
  await promisify(execFile)(VLLM, ["run-batch", "tiny-qwen3-vl", "--served-model-name=m", ...files, ...launchFlags()]);

  const results = [];
  for (const { id } of runs) {
    const own = linesIn("all.jsonl").filter((line) => line.includes(id));
    writeFileSync(join(cwd, "out.jsonl"), own.join("\n"));
    results.push(await cli("import-replies", id, "out.jsonl", "--json"));
  }
  expect(results[0]).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/Imported 8 replies.*1 line holds an error.*999999.*1 call is pending/s),
  });
  expect(results[1].code, results[1].stderr).toBe(0);
  expect(JSON.parse(results[1].stdout)).toMatchObject({ complete: true, outcomes: { failed: 0 } });
});
