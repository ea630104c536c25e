import { expect, test } from "vitest";
import { Schedule } from "../../../../services/inference-gateway/scheduler/schedule.ts";

function scheduleOf(...batches) {
  const schedule = new Schedule();
  for (const [number, ids] of batches.entries()) {
    const calls = ids.map((id) => ({ id, messages: [] }));
    schedule.open({ evaluation: { id: "ev", revision: 1 }, number, calls }, ids)(new Map());
  }
  return schedule;
}

test("a batch gets a second call at once only when no other batch is expected", () => {
  const schedule = scheduleOf(["a1", "a2", "a3"], ["b1", "b2"]);
  const next = (expectsBatches) => schedule.next(() => ({ maySpend: true, expectsBatches }));
  const [first, second] = [next(true), next(true)];
  expect([first.pending.key, second.pending.key, next(true)]).toEqual(["a1", "b1", undefined]);
  schedule.finish(first, { reply: { text: "A" } });
  expect([next(true).pending.key, next(true)]).toEqual(["a2", undefined]);
  expect([next(false).pending.key, next(false).pending.key]).toEqual(["a3", "b2"]);
});
