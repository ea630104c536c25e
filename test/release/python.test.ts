// The Python package as a user installs it, in new virtual environments outside the checkout.

import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { freePort } from "../../scripts/cluster/child.ts";
import { runCli } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";

const OLDEST_PYTHON = join(PACKAGE_ROOT, ".cache/python-3.10/bin/python");
const SLOW = { timeout: 1_200_000 };
const [cwd, bin, clone] = [scratch(), scratch(), scratch()];
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(FRAMEGAUGE|MLFLOW)_/.test(name))),
  PATH: `${bin}:${process.env.PATH}`,
  HF_HOME: join(PACKAGE_ROOT, ".cache/huggingface"),
  DO_NOT_TRACK: "true",
  MLFLOW_DISABLE_TELEMETRY: "true",
  OMP_NUM_THREADS: "1",
};
const run = (command, ...args) => promisify(execFile)(command, args, { cwd, env, maxBuffer: 2 ** 26 });

beforeAll(async () => {
  const command = `#!/bin/sh\necho $$ >"${bin}/pid"\nexec "${process.execPath}" "${PACKAGE_ROOT}/dist/cli/main.js" "$@"\n`;
  writeFileSync(join(bin, "framegauge"), command, { mode: 0o755 });
  await runCli(["probes", "generate", "probes", "--clips", 12, "--width", 160], { cwd });
  cpSync(join(PACKAGE_ROOT, "python"), join(clone, "python"), {
    recursive: true,
    filter: (path) => !/cache_*$/.test(path),
  });
  const git = (...args) => run("git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@localhost", ...args);
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Add the package"]]) await git(...args);
});

test("it installs from a folder, a wheel and a git URL, and runs the README's lines on Python 3.10", SLOW, async () => {
  const [venv, wheels] = [scratch(), scratch()];
  await run(OLDEST_PYTHON, "-m", "venv", venv);
  const [pip, python] = [join(venv, "bin/pip"), join(venv, "bin/python")];
  await run(pip, "wheel", "--no-deps", "-w", wheels, join(clone, "python"));
  const sources = [
    join(wheels, readdirSync(wheels)[0]),
    `git+file://${clone}#subdirectory=python`,
    `${clone}/python[pandas]`,
  ];
  for (const source of sources) {
    await run(pip, "uninstall", "--yes", "framegauge");
    await run(pip, "install", source);
    const { stdout } = await run(python, "-c", "import framegauge; print(framegauge.__path__[0])");
    expect([stdout.startsWith(venv), existsSync(join(stdout.trim(), "py.typed"))]).toEqual([true, true]);
  }
  const [, lines] = /```python\n(.*?)```/s.exec(readFileSync(join(PACKAGE_ROOT, "README.md"), "utf8"));
  const { stdout } = await run(python, "-c", lines);
  expect(stdout).toMatch(/^The curve means nothing.*position.*\[10 rows/s);
});

describe("with PyTorch", SLOW, () => {
  const venv = scratch();
  const python = join(venv, "bin/python");
  beforeAll(async () => {
    const uv = join(PACKAGE_ROOT, ".cache/python/bin/uv");
    await run("python3", "-m", "venv", venv);
    await run(uv, "pip", "install", "-p", python, `${clone}/python[transformers,mlflow]`);
  }, SLOW.timeout);

  test("the example trains through a kill of the platform, and MLflow has every saved step", async () => {
    const training = run(python, join(PACKAGE_ROOT, "examples/training/train.py"));
    const killing = vi
      .waitUntil(() => existsSync(join(cwd, "out/checkpoint-20")), SLOW)
      .then(() => process.kill(Number(readFileSync(join(bin, "pid"), "utf8")), "SIGKILL"));
    await Promise.all([training, killing]);
    const read = `
import json, mlflow
[run] = mlflow.search_runs(search_all_experiments=True, output_format="list")
steps = lambda name: sorted(one.step for one in mlflow.MlflowClient().get_metric_history(run.info.run_id, name))
names = ["train_loss", "framegauge/verdict", "framegauge/position/s_meta", "framegauge/position/failed_percent"]
print(json.dumps([[steps(name) for name in names], run.data.metrics[names[-1]], run.data.tags]))`;
    const [steps, failed, tags] = JSON.parse((await run(python, "-c", read)).stdout);
    expect([steps, failed]).toEqual([[[30], ...Array(3).fill([10, 20, 30])], 0]);
    expect(tags["framegauge/step-30/verdict"]).toMatch(/^inconclusive: /);
    expect(existsSync(new URL(tags["framegauge/step-30/position"]))).toBe(true);
  });

  test("two processes stop at the same step when a gate fails", async () => {
    const script = join(PACKAGE_ROOT, "python/tests/release/two_processes.py");
    const local = ["--nproc-per-node=2", "--master-addr=127.0.0.1", `--master-port=${await freePort()}`];
    const { stdout } = await run("env", "GLOO_SOCKET_IFNAME=lo", join(venv, "bin/torchrun"), ...local, script);
    const steps = [...stdout.matchAll(/stopped at (\d+)/g)].map(([, step]) => Number(step));
    expect(steps).toEqual([3, 3]);
  });

  test("the adapter runs real SmolVLM2, on images and on a video with its times", async () => {
    const { stdout } = await run(python, join(PACKAGE_ROOT, "python/tests/release/smolvlm.py"));
    const trials = JSON.parse(stdout);
    expect(trials).toHaveLength(9);
    for (const { outcome, choice, optionProbabilities } of trials) {
      expect(["correct", "wrong"]).toContain(outcome);
      expect(optionProbabilities[choice]).toBe(Math.max(...Object.values(optionProbabilities)));
    }
  });
});
