import { afterEach, expect, test, vi } from "vitest";
import { range } from "../../../../core/base/collections.ts";
import { tooMany } from "../../../../core/base/errors.ts";
import { retryRateLimits } from "../../../../core/base/retry.ts";
import { planEvaluation } from "../../../../core/protocols/plan.ts";
import { designSweep } from "../../../../core/studies/sweep/design.ts";
import { readConfig } from "../../../../platform/config/config.ts";
import { refuseOtherSites } from "../../../../platform/http/other-sites.ts";
import { TeamLimits } from "../../../../services/api/auth/team-limits.ts";

afterEach(() => vi.useRealTimers());

const OWN = { host: "localhost:7400" };
const fetched = (site, dest) => ({ ...OWN, "sec-fetch-site": site, "sec-fetch-dest": dest });

test.each([
  ["a program", OWN],
  ["the web app", { ...fetched("same-origin", "empty"), origin: "http://localhost:7400" }],
  ["the web app over TLS", { host: "[::1]:7400", origin: "https://[::1]:7400" }],
  ["a typed address", fetched("none", "document")],
  ["a link on a dashboard", fetched("same-site", "document")],
])("a server without keys answers %s", (_, headers) => {
  expect(() => refuseOtherSites(headers)).not.toThrow();
});

test.each([
  ["another site's form", { ...fetched("cross-site", "document"), origin: "https://other.test" }],
  ["a page on another port", { ...OWN, origin: "http://localhost:3000" }],
  ["a sandboxed page", { ...OWN, origin: "null" }],
  ["an image", fetched("cross-site", "image")],
  ["a script on another port", fetched("same-site", "script")],
  ["a frame", fetched("cross-site", "iframe")],
  ["a rebound name", { host: "other.test:7400", origin: "http://other.test:7400" }],
  ["a name that starts like loopback", { host: "127.0.0.1.other.test:7400" }],
  ["no host", {}],
])("a server without keys refuses %s", (_, headers) => {
  expect(() => refuseOtherSites(headers)).toThrow(expect.objectContaining({ reason: "NOT_LOCAL" }));
});

test("a team has ten seconds' requests at once, then the rate, and a refusal costs none", () => {
  const limits = new TeamLimits({ requestsPerSecond: 4 });
  const admitted = (team, now) =>
    range(100).filter(() => {
      try {
        limits.countRequest(team, now);
        return true;
      } catch {
        return false;
      }
    }).length;
  expect([admitted("red", 0), admitted("blue", 0), admitted("red", 1), admitted("red", 500)]).toEqual([40, 40, 4, 40]);
});

test("by default, 100,000 files at 1,000 a second and then a trial of 8,192 frames at once are let in", () => {
  const limits = new TeamLimits({ requestsPerSecond: readConfig({}).MAX_REQUESTS_PER_SECOND });
  expect(() => {
    for (const file of range(100_000)) limits.countRequest("red", file / 1000);
    for (const _frame of range(8192)) limits.countRequest("red", 100);
  }).not.toThrow();
});

test("a stream's place is given back once, when it ends or its reader leaves", () => {
  const limits = new TeamLimits({ openStreams: 1 });
  const open = (reader = new AbortController()) => limits.openStream("red", reader.signal);
  const first = new AbortController();
  const close = open(first);
  expect(open).toThrow("1 stream open");
  first.abort();
  open(first);
  open();
  close();
  expect(open).toThrow("1 stream open");
});

test("a client waits as long as it is asked to, for ten minutes in all, or until its signal", async () => {
  vi.useFakeTimers();
  const call = vi.fn().mockRejectedValue(tooMany("FULL", "Full.", 30));
  const outcome = retryRateLimits(call, {}).catch(({ reason }) => reason);
  await vi.advanceTimersByTimeAsync(29_999);
  expect(call).toHaveBeenCalledTimes(1);
  await vi.runAllTimersAsync();
  expect([await outcome, call.mock.calls.length]).toEqual(["FULL", 21]);

  const user = new AbortController();
  const onWait = () => queueMicrotask(() => user.abort(new Error("Enough.")));
  await expect(retryRateLimits(call, { signal: user.signal, onWait })).rejects.toThrow("Enough.");
});

test("an evaluation of too many trials is refused before they are planned", () => {
  const items = range(25_000).map((id) => ({
    id: `${id}`,
    clip: { video: `${id % 200}.mp4` },
    task: "all",
    question: "What?",
    options: ["Cup", "Hat"],
    truth: "A",
  }));
  const shape = { duration: 10, frameCount: 100, width: 64, height: 48 };
  const planInput = { items, videos: new Map(range(200).map((id) => [`${id}.mp4`, shape])) };
  expect(() => planEvaluation(planInput, { positions: 100 })).toThrow(
    expect.objectContaining({ reason: "TOO_MANY_TRIALS" }),
  );
  expect(planEvaluation(planInput, { positions: 100, limitClips: 1 }).plan.items).toHaveLength(125);
});

const refusalOf = (words) =>
  expect.objectContaining({ problems: [expect.objectContaining({ message: expect.stringContaining(words) })] });

test("a trial of too many frames is refused", () => {
  const items = [
    { id: "q", clip: { video: "v.mp4" }, task: "all", question: "What?", options: ["Cup", "Hat"], truth: "A" },
  ];
  const planInput = {
    items,
    videos: new Map([["v.mp4", { duration: 9000, frameCount: 90_000, width: 64, height: 48 }]]),
  };
  const plan = () => planEvaluation(planInput, { protocol: "budget", budgets: ["text", "1fps"], frameCeiling: 10_000 });
  expect(plan).toThrow(refusalOf("8,192 frames"));
});

test("a sweep of too many runs is refused", () => {
  const sweep = (runs) =>
    designSweep({ checkpoints: range(runs).map((step) => ({ model: "m", checkpoint: `${step}` })) });
  expect(sweep(100).runs).toHaveLength(100);
  expect(() => sweep(101)).toThrow(refusalOf("at most 100"));
});
