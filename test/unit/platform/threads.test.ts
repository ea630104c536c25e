import { expect, test } from "vitest";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { asResults, EXAMPLE, simulate } from "../../../core/protocols/position/evidence/simulation.ts";
import { buildReport } from "../../../core/protocols/report.ts";
import { callInThread } from "../../../platform/jobs/threads.ts";

const never = new AbortController().signal;
const results = asResults(simulate({ ...EXAMPLE, items: 120 }, 1));
const input = { kind: "trials", results, warnings: [], provenance: { files: [], versions: {}, calibration: false } };
const analyse = (given, signal = never) => callInThread("buildReport", [given], signal);

test("a thread gives the same report, and the event loop turns meanwhile", async () => {
  let turns = 0;
  let turn = setImmediate(function count() {
    turns += 1;
    turn = setImmediate(count);
  });
  const report = await analyse(input);
  clearImmediate(turn);
  expect(turns).toBeGreaterThan(0);
  expect(report).toStrictEqual(buildReport(input));
});

test("a refusal keeps its reason, and a bug its message", async () => {
  const refusal = await analyse({ ...input, results: [...results, results[0]] }).catch((error) => error);
  expect(refusal).toBeInstanceOf(FramegaugeError);
  expect(refusal).toMatchObject({ code: "invalid", reason: "RESULTS_INCONSISTENT" });
  await expect(analyse({ ...input, warnings: 7 })).rejects.toThrow("not iterable");
});

test("the signal ends a call", async () => {
  const controller = new AbortController();
  const call = analyse(input, controller.signal);
  setImmediate(() => controller.abort());
  await expect(call).rejects.toMatchObject({ name: "AbortError" });
});
