// What users pay for: the tokens that are prefilled before a gate has its verdict.
import { readFile } from "node:fs/promises";
import { range } from "../../core/base/collections.ts";
import { mean } from "../../core/statistics/summary.ts";
import { droppedPair, runWithLooks } from "../early-stop-simulation.ts";
import { defaultRules } from "../gate-simulation.ts";
import { atMost, type Measure } from "./measure.ts";
import { prefilledShare, SERVER } from "./prefill.ts";
import { PrefixCache, prefixesOf } from "./prefix-cache.ts";
import { CACHED_FRAMES_PER_SLOT } from "./server.ts";
import { drawWorkload, FRAMES_PER_CLIP, POSITIONS, type Row, SMALL_FRAMES, withBackgrounds } from "./workload.ts";

const RUNS = 200;

export const verdictCost: Measure = async ({ folder, scale }) => {
  const spent = (drop: number, passEarly: boolean): number =>
    mean(range(RUNS).map((seed) => runWithLooks(droppedPair(drop, seed), defaultRules(), passEarly).shareSpent));
  const workload = await drawWorkload(folder, { scale, size: SMALL_FRAMES });
  const rows: Row[] = (await readFile(workload.dataset, "utf8"))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const [ours, theirs] = [
    await prefilledShare(workload, 1),
    shareInAuthorsOrder(withBackgrounds(rows, ({ id }) => id)),
  ];
  return [
    { name: "an unchanged checkpoint, with early passing", share: spent(0, true) },
    { name: "a loss of 10 points, with early stopping", share: spent(10, false) },
  ].map(({ name, share }) =>
    atMost(
      `Prefilled for a verdict ÷ a full run in the authors' order: ${name}`,
      0.25,
      (ours * share) / theirs,
      `${ours.toFixed(3)} of the frames × ${share.toFixed(2)} of the trials ÷ ${theirs.toFixed(3)}`,
    ),
  );
};

/** Every question at the first position, then every question at the second, and so on, through the same cache. */
function shareInAuthorsOrder(rows: Required<Row>[]): number {
  const cache = new PrefixCache(CACHED_FRAMES_PER_SLOT * SERVER.slots);
  let [sent, cached] = [0, 0];
  for (const position of range(POSITIONS + 1)) {
    for (const { video, backgrounds } of rows) {
      const clips = position === POSITIONS ? [video] : backgrounds.toSpliced(position, 0, video);
      const prefixes = prefixesOf(
        clips.flatMap((clip) => range(FRAMES_PER_CLIP).map((frame) => ({ frame: `${clip}/${frame}` }))),
      );
      sent += prefixes.length;
      cached += cache.match(prefixes);
      cache.add(prefixes);
    }
  }
  return 1 - cached / sent;
}
