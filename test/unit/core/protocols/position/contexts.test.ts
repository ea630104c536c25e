import { describe, expect, test } from "vitest";
import { range } from "../../../../../core/base/collections.ts";
import { restoreTexts } from "../../../../../core/evaluation/shared-texts.ts";
import { readPassages } from "../../../../../core/formats/passages.ts";
import { estimatePlan } from "../../../../../core/protocols/estimate.ts";
import { planEvaluation } from "../../../../../core/protocols/plan.ts";
import { cutPassages, generatePassage } from "../../../../../core/protocols/position/passages.ts";
import { buildReport } from "../../../../../core/protocols/report.ts";
import { resolveSettings } from "../../../../../core/protocols/settings.ts";
import { eventBytes } from "../../../../../protos/topics.ts";
import { assemble } from "../../../../../services/context-builder/trials/batches.ts";

const CONTEXTS = ["multi-video", "template", "short-video", "long-video", "long-text", "interleaved"];
const items = range(30).map((row) => ({
  id: `q${row}`,
  row,
  clip: { video: `v${row}.mp4` },
  question: "What is held?",
  options: ["Cup", "Hat"],
  truth: "A",
  task: "all",
}));

/** `backgrounds` maps a name to its duration and digest. */
function planOf(settings, { backgrounds = {}, passages = [] } = {}) {
  const videos = new Map([
    ...items.map(({ clip }) => [clip.video, { duration: 5, digest: clip.video }]),
    ...Object.entries(backgrounds).map(([name, [duration, digest = name]]) => [name, { duration, digest }]),
  ]);
  return planEvaluation({ items, videos, backgrounds: Object.keys(backgrounds), passages }, settings);
}

/** What stands before the probe at the last position, for each probe. */
function backgroundsOf(settings, input) {
  const { groups } = planOf({ tokensPerFrame: 10, ...settings }, input).plan;
  const before = ({ clips, trials }) =>
    trials[0].messages[1].parts.slice(0, -2).map(({ text, clip }) => text ?? clips[clip].video);
  return Object.fromEntries(groups.map((group) => [group.clips[0].video, before(group)]));
}

const reasonsOf = (...args) => planOf(...args).plan.warnings.map(({ reason }) => reason);

function fieldsRefused(work) {
  try {
    work();
  } catch (error) {
    return error.problems.map(({ field }) => field);
  }
  return [];
}

describe("drawing", () => {
  test.each(CONTEXTS)("a longer %s context begins with a shorter one", (context) => {
    const longer = Object.entries(backgroundsOf({ context, positions: 20 }));
    expect(backgroundsOf({ context, positions: 5 })).toEqual(
      Object.fromEntries(longer.map(([probe, all]) => [probe, all.slice(0, 4)])),
    );
  });

  test.each(CONTEXTS.filter((context) => context !== "template"))("the seed decides the %s context", (context) => {
    expect(backgroundsOf({ context, seed: 1 })).toEqual(backgroundsOf({ context, seed: 1 }));
    expect(backgroundsOf({ context, seed: 1 })).not.toEqual(backgroundsOf({ context, seed: 2 }));
  });

  test("about half of the interleaved segments are clips", () => {
    const segments = Object.values(backgroundsOf({ context: "interleaved", positions: 30 })).flat();
    expect(segments.filter((segment) => segment.endsWith(".mp4")).length / segments.length).toBeCloseTo(0.5, 1);
  });

  test("a probe is never put into a copy of its own video", () => {
    const copy = { copy: [5, "v0.mp4"] };
    const paired = range(20).map((seed) =>
      backgroundsOf({ context: "short-video", seed }, { backgrounds: { ...copy, other: [5] } }),
    );
    expect(new Set(paired.flatMap((one) => one["v0.mp4"]))).toEqual(new Set(["other"]));
    expect(fieldsRefused(() => planOf({ context: "short-video" }, { backgrounds: copy }))).toEqual(["context"]);
  });

  test("whatever stands in for the real thing is named", () => {
    expect(CONTEXTS.map((context) => reasonsOf({ context, tokensPerFrame: 10 }).join())).toEqual([
      "",
      "",
      "GENERATED_BACKGROUNDS",
      "GENERATED_BACKGROUNDS",
      "GENERATED_PASSAGES",
      "GENERATED_PASSAGES",
    ]);
    expect(reasonsOf({ context: "long-video" }, { backgrounds: { brief: [240] } })).toEqual(["BACKGROUND_LENGTHS"]);
    expect(reasonsOf({ context: "long-text" }, { passages: ["Too little."] })).toEqual(["REPEATED_PASSAGES"]);
  });
});

describe("the estimate", () => {
  const estimateOf = (settings) => {
    const planned = planOf(settings);
    return estimatePlan(planned.plan, planned.settings);
  };

  test.each(CONTEXTS.slice(0, 4))("%s has 60 frames at each position", (context) => {
    expect(estimateOf({ context })).toMatchObject({
      videos: 30,
      framesSent: 30 * 606,
      largestTrial: { frames: 60, interleaved: false },
    });
  });

  test("text takes the tokens of the frames that it replaces, and preflight learns that it comes before a clip", () => {
    const { largestTrial, settings } = estimateOf({ context: "long-text" });
    expect(settings.tokensPerFrame).toBe(609);
    expect(largestTrial).toMatchObject({ frames: 6, interleaved: true });
    expect(largestTrial.textCharacters / 4 / (54 * 609)).toBeCloseTo(1, 2);
  });

  test("some positions, a longer probe, and no video", () => {
    expect(estimateOf({ positions: 20, atPositions: [20, 1, 7], probeFrames: 8 })).toMatchObject({
      conditions: ["alone", "1", "7", "20"],
      largestTrial: { frames: 19 * 6 + 8 },
      warnings: [{ reason: "SOME_POSITIONS" }],
    });
    expect(estimateOf({ blind: true })).toMatchObject({ trials: 30, framesSent: 0, detectableDip: undefined });
  });
});

describe("settings", () => {
  test("one experiment has one spelling", () => {
    const spelt = { positions: 3, atPositions: [3, 1, 2, 2], probeFrames: 6, tokensPerFrame: 256, blind: false };
    expect(resolveSettings(spelt)).toStrictEqual(resolveSettings({ positions: 3 }));
  });

  test.each([
    [{ atPositions: [1, 11] }, "atPositions"],
    [{ positions: 2, atPositions: [1, 3] }, "atPositions"],
    [{ context: "interleaved", delivery: "mp4" }, "delivery"],
    [{ context: "long-text", positions: 100 }, "tokensPerFrame"],
    [{ blind: true, context: "template" }, "blind"],
  ])("%j is refused", (settings, field) => {
    expect(fieldsRefused(() => resolveSettings(settings))).toEqual([field]);
  });
});

describe("passages", () => {
  test("short ones are joined and long ones cut, and none is used twice", () => {
    expect(cutPassages(["aa bb", "cc dd ee ff", "gg hh ii jj kk ll mm", "nn"], 4)).toEqual([
      "aa bb\n\ncc dd\n",
      "gg hh ii jj kk\n",
    ]);
  });

  test("a cut never splits a character", () => {
    expect(cutPassages(["视频😀".repeat(9)], 5)).toEqual(["视频😀视频\n"]);
  });

  test("generated ones differ, and fill their segment", () => {
    const passages = range(20).map((number) => generatePassage(0, number, 100));
    expect(new Set(passages).size).toBe(20);
    expect(passages.filter(({ length }) => length < 380 || length > 400)).toEqual([]);
  });

  test.each([
    ["lists of lists", Buffer.from('[["One é.", "Two."], ["Two."]]')],
    ["a list", Buffer.from('\ufeff["One é.", " ", "Two."]')],
    ["paragraphs", Buffer.from("One é.\r\n \r\nTwo.\r\n")],
    ["lines in UTF-16", Buffer.from("\ufeffOne é.\nTwo.\n\n", "utf16le")],
  ])("are read from %s", (_name, bytes) => {
    expect(readPassages({ name: "p", bytes })).toEqual({ passages: ["One é.", "Two."], problems: [] });
  });

  test.each(["", '["cut', '[{"text": "a"}]'])("the file %j is refused", (text) => {
    expect(readPassages({ name: "p", bytes: Buffer.from(text) }).problems).toMatchObject([{ file: "p" }]);
  });

  test("cross the bus once, in one batch that Kafka can hold", () => {
    const [{ trials }] = planOf({ context: "long-text", positions: 42, limitClips: 1 }).plan.groups;
    const { batches } = assemble(trials, [{ video: "v", frames: [] }]);
    expect(batches).toHaveLength(1);
    expect(eventBytes(batches[0])).toBeLessThan(700_000);
    expect(restoreTexts(batches[0]).calls.map(({ messages }) => messages)).toEqual(
      trials.map(({ messages }) => messages),
    );
  });
});

describe("reports", () => {
  /** `rights` gives the number of correct answers, of 100, under each condition. */
  function reportOf(settings, rights, miss = "wrong") {
    const results = Object.entries(rights).flatMap(([condition, right]) =>
      range(100).map((number) => {
        const [truth, other] = number % 2 ? "AB" : "BA";
        const answer = number < right ? { outcome: "correct", choice: truth } : { outcome: miss, choice: other };
        return {
          item: `q${number}`,
          clip: `c${number}`,
          task: "all",
          condition,
          options: ["x", "y"],
          truth,
          ...answer,
        };
      }),
    );
    return buildReport({ kind: "trials", results, warnings: [], provenance: { settings, files: [], versions: {} } });
  }

  test("unevenly spread positions count by their numbers", () => {
    const { position, summary } = reportOf({ positions: 40 }, { alone: 100, 1: 99, 2: 98, 3: 97, 20: 80 });
    expect(position.fit).toMatchObject({ slope: expect.closeTo(-1), linearMse: expect.closeTo(0) });
    expect(summary).toContain("the middle of its context");
  });

  test.each([
    [54, false, "not clearly above chance (50.0%)"],
    [80, true, "give their answers away"],
  ])("blind, %i of 100 are held against chance", (right, aboveChance, words) => {
    const { blind, summary } = reportOf({ blind: true }, { blind: right });
    expect(blind.overall).toMatchObject({ accuracy: expect.closeTo(right), aboveChance });
    expect(summary).toContain(words);
  });

  test("blind, a model that declines clears no question", () => {
    const { blind, summary } = reportOf({ blind: true }, { blind: 10 }, "refused");
    expect(blind.overall.aboveChance).toBeUndefined();
    expect(summary).toContain("90.0% of its replies hold no answer");
  });
});
