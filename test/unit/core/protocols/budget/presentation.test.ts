import { expect, test } from "vitest";
import { describeRecommendations } from "../../../../../views/protocols/budget/presentation.ts";

test.each([
  [0.5, { low: -1, high: 2 }, "a loss of 0.50 (-1.0 to 2.0)"],
  [-4, { low: -10, high: 2 }, "a gain of 4.00 (-2.0 to 10.0)"],
])("a recommendation's loss of %d reads plainly", (loss, lossInterval, wording) => {
  const recommendation = {
    policy: { name: "16f", accuracy: 60 - loss },
    reference: { name: "64f", accuracy: 60 },
    loss,
    lossInterval,
    saving: 75,
    holds: true,
    chosenOnClips: 15,
    scoredOnClips: 15,
  };
  expect(describeRecommendations({ cascades: { recommendation, maxLoss: 1 } })[0]).toContain(wording);
});
