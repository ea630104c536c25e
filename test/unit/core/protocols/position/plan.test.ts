import { describe, expect, test } from "vitest";
import { range } from "../../../../../core/base/collections.ts";
import { clipName } from "../../../../../core/evaluation/item.ts";
import { fillPrompt } from "../../../../../core/evaluation/prompt.ts";
import { planPosition } from "../../../../../core/protocols/position/plan.ts";
import { POSITION_STYLE } from "../../../../../core/protocols/position/settings.ts";
import { resolveSettings } from "../../../../../core/protocols/settings.ts";

const fill = (template, item) => fillPrompt(template, item, POSITION_STYLE);

const item = (number, more = {}) => ({
  id: `q${number}`,
  row: number + 1,
  clip: { video: `v${number}.mp4` },
  question: "What is held?",
  options: ["Cup", "Hat", "Key", "Map"],
  truth: "A",
  task: "all",
  ...more,
});
const dataset = (count, more = (_number) => ({})) => range(count).map((number) => item(number, more(number)));
const plan = (items, settings = {}) => planPosition(items, resolveSettings(settings));
const clipsOf = (group) => group.clips.map(clipName);

function problemsOf(items, settings) {
  try {
    plan(items, settings);
  } catch (error) {
    expect(error.reason).toBe("PLAN_IMPOSSIBLE");
    return error.problems;
  }
  throw new Error("The plan was not refused");
}

describe("trials", () => {
  test("the probe moves through one background, the last position first, then stands alone", () => {
    const items = [...dataset(3), item(3, { clip: { video: "v0.mp4" } })];
    const { conditions, groups } = plan(items, { positions: 3 });
    const { trials, clips } = groups.find((group) => group.clips[0].video === "v0.mp4");
    const shown = ({ messages }) => messages[1].parts.slice(0, -1).map((part) => (part.probe ? "P" : part.clip));

    expect(conditions).toEqual(["alone", "1", "2", "3"]);
    expect(clips[0]).toEqual({ video: "v0.mp4", frames: 6, width: 800, height: 600 });
    expect(trials.map((trial) => `${trial.item} ${trial.condition} ${shown(trial).join("")}`)).toEqual(
      ["3 12P", "2 1P2", "1 P12", "alone P"].flatMap((layout) => [`q0 ${layout}`, `q3 ${layout}`]),
    );
  });

  test("the messages are the paper's", () => {
    const text = `Select the best answer to the following multiple-choice question based on the video. Respond with only the letter (A, B, C, or D) of the correct option.
What is held?
(A) Cup
(B) Hat
(C) Key
(D) Map

Answer with the option's letter from the given choices directly.`;
    expect(plan(dataset(10)).groups[0].trials.at(-1).messages).toEqual([
      { role: "system", parts: [{ text: "You are a helpful assistant." }] },
      { role: "user", parts: [{ clip: 0, probe: true }, { text }] },
    ]);
  });

  test("an empty system prompt sends no system message", () => {
    const { messages } = plan(dataset(10), { systemPrompt: "" }).groups[0].trials[0];
    expect(messages.map(({ role }) => role)).toEqual(["user"]);
  });

  test("an item's text stays text", () => {
    const filled = fill("{letters}|{question}|{options}|{other}", {
      question: "{options} $& $1",
      options: ["{question}", "{letters}"],
    });
    expect(filled).toBe("A or B|{options} $& $1|(A) {question}\n(B) {letters}|{other}");
    expect(fill("{letters}", { question: "", options: ["x", "y", "z"] })).toBe("A, B, or C");
  });
});

describe("backgrounds", () => {
  const typed = dataset(40, (number) => ({ videoType: number % 2 ? "odd" : "even" }));

  test("are distinct clips of the probe's type", () => {
    for (const group of plan(typed).groups) {
      expect(new Set(clipsOf(group)).size).toBe(10);
      expect(new Set(clipsOf(group).map((name) => Number.parseInt(name.slice(1), 10) % 2)).size).toBe(1);
    }
  });

  test("follow the seed, and neither the order of rows nor the limit", () => {
    const { groups } = plan(typed);
    const limited = plan(typed, { limitClips: 3 });
    expect(plan(typed.toReversed()).groups).toEqual(groups);
    expect(limited.groups).toEqual(groups.slice(0, 3));
    expect(limited.items.map(({ id }) => id).sort()).toEqual(limited.groups.map(({ trials }) => trials[0].item).sort());

    const reseeded = plan(typed, { seed: 1 }).groups.map(clipsOf);
    expect(reseeded.map(([probe]) => probe)).not.toEqual(groups.map((group) => clipsOf(group)[0]));
    expect(reseeded).not.toContainEqual(clipsOf(groups[0]));
  });

  test("never overlap the probe", () => {
    const spans = [{ end: 10 }, { start: 5, end: 15 }, { start: 10, end: 20 }, { start: 15 }];
    const items = dataset(4, (number) => ({ clip: { video: "long.mp4", ...spans[number] } }));
    for (const seed of range(10)) {
      for (const { clips } of plan(items, { positions: 2, seed }).groups) {
        const [earlier, later] = clips.toSorted((a, b) => (a.start ?? 0) - (b.start ?? 0));
        expect(earlier.end).toBeLessThanOrEqual(later.start);
      }
    }
  });

  test("are the dataset's where it names them for that many positions", () => {
    const clip = { video: "p.mp4" };
    const named = [
      ["z", "a"],
      ["b", "c"],
      ["z", "a"],
    ];
    const items = dataset(3, (number) => ({ clip, backgrounds: { 3: named[number] } }));
    expect(plan(items, { positions: 3 }).groups.map((group) => [clipsOf(group), group.trials.length])).toEqual([
      [["p.mp4", "z", "a"], 8],
      [["p.mp4", "b", "c"], 4],
    ]);
    expect(plan([...items, item(9)], { positions: 2 }).groups.map(clipsOf)).toContainEqual(["p.mp4", "v9.mp4"]);
  });

  test("that are named wrongly are refused by row", () => {
    const items = [item(0, { backgrounds: { 3: ["a"] } }), item(1, { backgrounds: { 3: ["a", "v1.mp4"] } })];
    expect(problemsOf(items, { positions: 3 })).toEqual([
      { row: 1, message: "3 positions need 2 backgrounds, but the row names 1." },
      { row: 2, message: '"v1.mp4" is both the probe and one of its backgrounds.' },
    ]);
  });

  test("too few clips is a refusal that names a number of positions that works", () => {
    const items = dataset(10, (number) => ({ videoType: number < 4 ? "aerial" : "film" }));
    expect(problemsOf(items, {}).map(({ message }) => message)).toEqual([
      expect.stringMatching(/need 10 clips of video type "aerial".* has 3\..*--positions 4\./),
      expect.stringMatching(/need 10 clips of video type "film".* has 5\..*--positions 4\./),
    ]);
    expect(plan(items, { positions: 4 }).groups).toHaveLength(10);
    expect(problemsOf(dataset(1), {})[0].message).toContain("even --positions 2 needs 2");
  });
});
