import { at, groupBy } from "../../core/base/collections.ts";
import { mean } from "../../core/statistics/summary.ts";
import { percent } from "./measure.ts";
import { type Stamp, stampsIn } from "./stamped-footage.ts";

export interface Answered {
  /** The reply of the model that reads stamps. */
  reply: string;
  isRight: boolean;
}

/** The numbers in docs/results.md, from the same trials in the same order. */
export function describeDifferences(ours: Answered[], theirs: Answered[]): string {
  if (ours.length !== theirs.length) throw new Error(`lmms-eval answered ${theirs.length} of ${ours.length} trials.`);
  const pairs = ours.map((our, index) => ({ our, their: at(theirs, index) }));
  const frames = pairs.flatMap(({ our, their }) => {
    const others = stampsIn(their.reply);
    return stampsIn(our.reply).map((stamp, place) => relation(stamp, at(others, place)));
  });
  const answers = pairs.map(({ our, their }) => {
    if (our.reply[0] === their.reply[0]) return "the same";
    const theirClips = new Set(stampsIn(their.reply).map(nameOf));
    return theirClips.size < stampsIn(our.reply).length ? "different, where it repeated frames" : "different";
  });
  return [
    `framegauge: ${summary(ours)}`,
    `lmms-eval: ${summary(theirs)}`,
    `Its frames, against ours at the same place: ${tally(frames)}`,
    `Its answers: ${tally(answers)}`,
  ].join("\n");
}

function relation(ours: Stamp, theirs: Stamp): string {
  if (ours.clip !== theirs.clip) return "of another clip";
  if (theirs.frame === ours.frame + 1) return "the next";
  return theirs.frame === ours.frame ? "the same" : "from elsewhere in the clip";
}

function summary(trials: Answered[]): string {
  const sent = trials.map(({ reply }) => stampsIn(reply).map(nameOf));
  const [frames, distinct] = [sent.map(({ length }) => length), sent.map((names) => new Set(names).size)].map(mean);
  const accuracy = percent(mean(trials.map(({ isRight }) => Number(isRight))));
  return `${frames?.toFixed(1)} frames a request, ${distinct?.toFixed(1)} of them distinct; accuracy ${accuracy}`;
}

function nameOf({ clip, frame }: Stamp): string {
  return `${clip}:${frame}`;
}

function tally(labels: string[]): string {
  return [...groupBy(labels, (label) => label)].map(([label, { length }]) => `${length} ${label}`).join("; ");
}
