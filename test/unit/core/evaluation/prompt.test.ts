import { expect, test } from "vitest";
import { fillPrompt, refuseUnknownPlaceholders } from "../../../../core/evaluation/prompt.ts";
import { POSITION_STYLE } from "../../../../core/protocols/position/settings.ts";
import { resolveSettings } from "../../../../core/protocols/settings.ts";
import { refusalOf } from "../../../support/data/sides.ts";

const fill = (template, item) => fillPrompt(template, item, POSITION_STYLE);

test.each(["{subtitles}", "{option}", "{Question}", "{ options }", "{0}", "{doc.title}", "{question!r}", "{字幕}"])(
  "the placeholder %s is refused by name",
  (placeholder) => {
    const { problems } = refusalOf(() => refuseUnknownPlaceholders({ prompt: `${placeholder} {question} {options}` }));
    expect(problems).toEqual([expect.stringContaining(`prompt: holds ${placeholder}`)]);
  },
);

test.each([
  [{ prompt: "{{question}} {options}" }, "write {question}"],
  [{ systemPrompt: "Choose among {letters}." }, "belongs in the prompt"],
])("%j would not be filled, and is refused", (settings, words) => {
  expect(refusalOf(() => refuseUnknownPlaceholders(settings)).problems).toEqual([expect.stringContaining(words)]);
});

test("JSON, LaTeX and doubled braces are text", () => {
  const prompt = '{question} Reply {"answer": "A"}, \\boxed{A} or {{letter}}.';
  refuseUnknownPlaceholders({ prompt });
  expect(fill(prompt, { question: "{{x}}?", options: [] })).toBe(
    '{{x}}? Reply {"answer": "A"}, \\boxed{A} or {letter}.',
  );
});

test("stored settings with an unknown placeholder still open", () => {
  expect(resolveSettings({ prompt: "{subtitles} {question}" }).prompt).toBe("{subtitles} {question}");
});

test.each([{ delivery: "mp4" }, { blind: true }])("timestamps do not go with %j", (settings) => {
  expect(refusalOf(() => resolveSettings({ ...settings, timestamps: true })).problems).toEqual([
    expect.stringContaining("timestamps"),
  ]);
});
