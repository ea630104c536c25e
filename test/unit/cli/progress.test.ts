import stringWidth from "string-width";
import { expect, test } from "vitest";
import { ProgressBar } from "../../../cli/terminal/progress.ts";
import { WAITING_FOR_REPLIES } from "../../../core/base/wording.ts";

/** What a bar writes for updates of `[seconds, trials done, other fields]`. */
function written(updates, stream = { isTTY: true, columns: 120 }) {
  const writes = [];
  let now = 0;
  const bar = new ProgressBar({ ...stream, write: (text) => writes.push(text.replace("\r\x1b[2K", "")) }, () => now);
  for (const [seconds, trialsDone, more] of updates) {
    now = seconds * 1000;
    bar.update({ trials: 10_000, trialsDone, outcomes: { failed: 0 }, waitingFor: WAITING_FOR_REPLIES, ...more });
  }
  return writes;
}

const steady = (from, to, done) => Array.from({ length: to - from + 1 }, (_, at) => [from + at, done + at]);

test("the ETA leaves out the time before the first answer", () => {
  const [first, ...lines] = written([[0, 0], ...steady(50, 60, 4990)]);
  expect(first).toBe(`${"░".repeat(24)} 0/10000  waiting for ${WAITING_FOR_REPLIES}`);
  expect(lines.at(-1)).toBe(`${"█".repeat(12)}${"░".repeat(12)} 5000/10000  1.00/s  ETA 1:23:20`);
});

test("a burst of stored replies is forgotten after a minute", () => {
  expect(written([[0, 1], ...steady(1, 101, 9000)]).at(-1)).toMatch(/1.00\/s {2}ETA 0:15:00$/);
});

test("it shows failures and what holds the run up, as text", () => {
  const [line] = written([[0, 7, { outcomes: { failed: 3 }, waitingFor: "a\x1b[2J\nb" }]]);
  expect(line).toMatch(/7\/10000 {2}3 failed {2}waiting for a\\u001b\[2J b$/);
});

test("a line never wraps, which would break the redrawing", () => {
  const [line] = written([[0, 0, { waitingFor: "模型".repeat(40) }]], { isTTY: true, columns: 60 });
  expect(stringWidth(line)).toBeLessThan(60);
  expect(line).toContain("模型");
});

test("a log gets a line every ten seconds, and the last", () => {
  const lines = written([...steady(0, 25, 1), [26, 10_000, { reportReady: true, waitingFor: undefined }]], {});
  expect(lines.map((line) => / (\d+)\/10000.*\n$/.exec(line)[1])).toEqual(["1", "11", "21", "10000"]);
  expect(lines.at(-1)).not.toContain("ETA");
});
