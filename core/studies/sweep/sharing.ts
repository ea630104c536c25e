import type { RequestCount } from "../../../protos/types.ts";
import { at } from "../../base/collections.ts";
import { digestOf } from "../../base/digest.ts";
import type { Plan } from "../../evaluation/plan.ts";
import { generationOf } from "../../protocols/common/settings.ts";
import type { ResolvedSettings } from "../../protocols/index.ts";
import { sum } from "../../statistics/summary.ts";

/**
 * Returns a function that counts the requests that a plan adds to the plans before it. The gateway matches requests by
 * the frames' content, so it may share more requests than this count assumes, but never fewer.
 */
export function requestCounter(): (plan: Plan, settings: ResolvedSettings) => RequestCount {
  const numbers = new Map<string, number>();
  const asked = new Set<string>();
  /** Keeps the keys short, where a passage has thousands of characters. */
  const numberOf = (text: string): number => {
    if (!numbers.has(text)) numbers.set(text, numbers.size);
    return numbers.get(text) as number;
  };

  return ({ groups }, settings) => {
    const generation = numberOf(digestOf(generationOf(settings)));
    const count = { requests: 0, framesSent: 0 };
    for (const { clips, trials } of groups) {
      const clipKeys = clips.map(({ segment, ...clip }) => {
        // Every segment of the template shows the same.
        return `c${numberOf(digestOf([clip, clip.drawn === "template" || segment]))}`;
      });
      for (const { messages } of trials) {
        const parts = messages.flatMap((message) => message.parts);
        const shown = parts.map(({ clip, text = "" }) => (clip === undefined ? numberOf(text) : at(clipKeys, clip)));
        const key = `${generation}:${shown.join()}`;
        if (asked.has(key)) continue;
        asked.add(key);
        count.requests += 1;
        count.framesSent += sum(parts.map(({ clip }) => (clip === undefined ? 0 : at(clips, clip).frames)));
      }
    }
    return count;
  };
}
