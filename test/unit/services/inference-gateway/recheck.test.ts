import { expect, test } from "vitest";
import { range } from "../../../../core/base/collections.ts";
import { seededRandom } from "../../../../core/statistics/random.ts";
import { recheck } from "../../../../services/inference-gateway/identity/recheck.ts";

/** The share of 300 checkpoints that are said to differ. `noise` is the chance that any one reply is not the usual. */
async function alarms({ changed = 0, noise = 0 }) {
  const found = range(300).map((run) => {
    const random = seededRandom(run, "recheck");
    const reply = (usual) => ({ text: random.next() < noise ? "C" : usual });
    const calls = range(24).map(() => {
      const now = random.next() < changed ? "B" : "A";
      return { reply: reply("A"), askAgain: async () => reply(now) };
    });
    return recheck(calls, undefined);
  });
  return (await Promise.all(found)).filter(Boolean).length / found.length;
}

test("weights that change half of the answers are noticed, and a server that varies is not suspected", async () => {
  expect(await alarms({ changed: 0.5, noise: 0.02 })).toBeGreaterThan(0.97);
  expect(await alarms({ noise: 0.05 })).toBeLessThan(0.01);
});

test("another wording of the same choice is no change, and another count of prompt tokens is one", async () => {
  const calls = (reply) =>
    range(8).map(() => ({ reply: { text: "B", promptTokens: 90 }, askAgain: async () => reply }));
  expect(await recheck(calls({ text: "The answer is (B).", promptTokens: 90 }), {})).toBeUndefined();
  expect(await recheck(calls({ text: "B", promptTokens: 400 }), {})).toBe("8 of 8");
});
