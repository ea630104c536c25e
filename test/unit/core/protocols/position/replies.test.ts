import { expect, test } from "vitest";
import { letterFallbackIn, withLetters } from "../../../../../bench/diagnostics-simulation.ts";
import { range } from "../../../../../core/base/collections.ts";
import { unknownProvenance } from "../../../../../core/formats/results/provenance.ts";
import { buildReport } from "../../../../../core/protocols/report.ts";
import { seededRandom } from "../../../../../core/statistics/random.ts";
import { renderReport } from "../../../../../views/reports/report-terminal.ts";

const reportOf = (results) => buildReport({ kind: "trials", results, provenance: unknownProvenance([]), warnings: [] });

test("a retreat to one letter is named, with its positions", () => {
  const { warnings, position } = reportOf(withLetters(300, 0.9, 1));
  expect(position.replies.letterFallback).toMatchObject({ letter: "C", positions: [5, 6] });
  expect(warnings).toContainEqual({
    reason: "LETTER_FALLBACK",
    message: expect.stringContaining("on C at positions 5, 6"),
  });
});

test("a model that only gets worse seldom has the warning, though the right letters are unbalanced", () => {
  expect(range(40).filter((seed) => letterFallbackIn(withLetters(120, 0, seed))).length).toBeLessThanOrEqual(3);
});

test("a letter that the model likes as much alone is no retreat", () => {
  const alone = new Map(
    withLetters(300, 0, 1).flatMap((trial) => (trial.condition === "alone" ? [[trial.item, trial]] : [])),
  );
  const results = withLetters(300, 0, 1).map(({ item, condition }) => {
    const trial = alone.get(item);
    return { ...trial, condition, choice: trial.outcome === "wrong" && trial.truth !== "C" ? "C" : trial.choice };
  });
  expect(letterFallbackIn(results)).toBeUndefined();
});

test("longer, cut and less sure replies are found by position, and refusals that are everywhere are not", () => {
  const random = seededRandom(1);
  const results = withLetters(300, 0, 2).map((trial) => {
    const isMiddle = trial.condition === "5";
    const [isCut, isRefused] = [isMiddle && random.next() < 0.2, random.next() < 0.03];
    return {
      ...trial,
      replyTokens: isMiddle ? 40 : 10,
      optionProbabilities: { A: isMiddle ? 0.5 : 0.8, B: 0.1, C: 0.05 },
      ...((isCut || isRefused) && { outcome: isCut ? "truncated" : "refused", score: 0, choice: undefined }),
    };
  });
  const report = reportOf(results);
  const trends = Object.fromEntries(report.position.replies.trends.map((trend) => [trend.measure, trend]));
  expect(trends).toMatchObject({
    length: {
      differs: true,
      alone: expect.closeTo(10),
      byPosition: range(10).map((index) => expect.closeTo(index === 4 ? 40 : 10)),
    },
    truncated: { differs: true },
    refused: { differs: false },
    margin: { differs: true, alone: expect.closeTo(70) },
  });
  expect(renderReport(report, { color: false, width: 200 })).toMatch(
    /Position also changes the length of the replies.*\n5 +40\.0 +\d+\.\d +40\.0\n/s,
  );
});
