import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { calibrationServerCommand } from "../../../cli/calibration/server.ts";
import { probesCommand } from "../../../cli/probes/command.ts";
import { scratch } from "../../support/scratch.ts";

it("ends `probes generate` with a command line that a shell reads rightly", async () => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const folder = join(scratch(), "Ada's $probes");
  await probesCommand().parseAsync(
    ["generate", folder, "--clips", "1", "--width", "160", "--frames", "2", "--backgrounds", "0"],
    {
      from: "user",
    },
  );

  const line = log.mock.lastCall[0].split("\n").at(-1);
  const words = execFileSync("sh", ["-c", `printf '%s\\n' ${line}`], { encoding: "utf8" }).split("\n");
  const [dataset, videos] = [join(folder, "probes.jsonl"), join(folder, "videos")];
  expect(words.slice(0, 7)).toEqual(["framegauge", "run", "--dataset", dataset, "--videos", videos, "--endpoint"]);
  expect([dataset, videos].every(existsSync)).toBe(true);
});

it.each([
  ["--curve", "wavy", /A curve is one of/],
  ["--port", "70000", /from 0 to 65535/],
  ["--latency", "1.5", /whole number/],
])("refuses `calibration-server %s %s`", async (flag, value, message) => {
  const command = calibrationServerCommand()
    .exitOverride()
    .configureOutput({ writeErr() {} });
  await expect(command.parseAsync([flag, value], { from: "user" })).rejects.toThrow(message);
});
