// The checks that rest on token counts: whether the largest trial fits, and whether each of its frames is counted.

import { counted } from "../../../core/base/wording.ts";
import { frameCeiling } from "../../../core/evaluation/serving/frame-ceiling.ts";
import type { Preflight, PreflightCheck } from "../../../protos/types.ts";
import { profileOf } from "../servers/profiles.ts";
import { checkFirstFrame } from "./first-frame-check.ts";
import { costOfUnit, type Growth, growthUpTo, type Series } from "./growth.ts";
import { acceptableFault, fault, passed, toFix, unanswered, warning } from "./results.ts";
import { layoutOf, type Subject, Unanswered } from "./subject.ts";
import type { TokenMeter } from "./token-meter.ts";

/** How much a frame's cost may vary on a correct server, due to rounding and the digits of its timestamp. */
const SLACK_TOKENS = 2;

/** A further frame that costs less than this share of a short video's frames shows that they share a budget. */
const SHRUNK_BELOW = 0.75;

export type Sizes = Pick<Preflight, "checks" | "tokensPerFrame" | "frameCeiling" | "tokenFloor">;

/** The tokens of the text, of one frame, and of each frame's overhead. */
interface Costs {
  text: number;
  frame: number;
  prefix: number;
}

/** For a server whose counts say nothing of frames. */
export async function checkSizesUncounted(subject: Subject, meter: TokenMeter): Promise<Sizes> {
  const refusal = await sendLargest(subject, meter);
  const found = "The server gives no token counts for frames, so nothing shows that it keeps every frame.";
  const fit = refusal ?? passed("fit", `The server takes ${largestOf(subject)}.`);
  const lost = refusal ? undefined : await checkFirstFrame(subject);
  return { checks: [lost ?? warning("frames", "NO_TOKEN_COUNTS", found), fit] };
}

export async function checkSizes(subject: Subject, meter: TokenMeter): Promise<Sizes> {
  const { clips, frames, isVideo } = layoutOf(subject);
  const { more } = meter;
  const inClip = seriesOf(subject, meter);
  const [text, frame] = [await meter.count(0), await costOfUnit(inClip)];
  const overhead = (await meter.count(more)) - text - more * frame;
  const foreseen: Costs = { text, frame, prefix: Math.max(0, overhead) / frames };

  const refusal = await sendLargest(subject, meter);
  if (refusal) {
    if (frame <= 0) return { checks: [refusal] };
    const found = `${refusal.found} The trial needs about ${describeNeed(subject, foreseen)}`;
    return { checks: [{ ...refusal, found }], ...figuresOf(subject, foreseen) };
  }

  let growth = await growthUpTo(inClip, frames);
  let unit = "frames";
  if (clips > 1 && growth.kind !== "capped") {
    const count = (number: number): Promise<number> => meter.count(frames, number);
    const across = await growthUpTo({ count, few: 1, more: 2, slack: SLACK_TOKENS * frames, mayPair: false }, clips);
    if (across.kind !== "steady") [growth, unit] = [across, "clips"];
  }
  const short = ((await meter.count(meter.few || more)) - text) / (meter.few || more);
  // Where even a short video uses up the processor's pixels, the count grows steadily, but only by its timestamps.
  if (growth.kind === "steady" && isVideo && clips === 1 && frame < SHRUNK_BELOW * short) growth = { kind: "slowed" };
  const frameTokens = (await meter.count(frames, clips)) - text;
  const mean = frameTokens / (clips * frames);
  const least = frame > 0 ? Math.min(frame, mean) : mean;
  // A count that leaves frames out would understate what the trial needs.
  const costs = growth.kind === "capped" && frame > 0 ? foreseen : { text, frame: least, prefix: mean - least };
  const fit = judgeFit(subject, costs);
  // A server that states no context may cut the prompt after it has counted it.
  const mayCut =
    growth.kind === "steady" && subject.server.contextTokens === undefined && !profileOf(subject.server.profile).host;
  const lost = mayCut ? await checkFirstFrame(subject) : undefined;
  const checks = [lost ?? judgeGrowth(subject, meter, growth, unit, { ...costs, short }), fit];
  const isPredictable = growth.kind === "steady" && meter.cache !== "hidden" && !subject.largestTrial.frameSizesVary;
  if (!isPredictable) return { checks, ...figuresOf(subject, costs) };

  // A trial's own timestamps may be shorter than these, and it may lack the padding that an odd clip gets.
  const floor = isVideo ? Math.min(frame, frameTokens / (clips * (frames + (frames % 2)))) - 1 : least;
  const tokenFloor = { tokensPerFrame: floor, countsCached: meter.cache === "counted", bySize: {} };
  return { checks, ...figuresOf(subject, costs), tokenFloor };
}

/** The least that a frame of the subject's size costs, from two short requests. */
export async function floorOfShortClips(subject: Subject, meter: TokenMeter): Promise<number> {
  const frame = await costOfUnit(seriesOf(subject, meter));
  // A video's cost includes timestamps, and the padding of an odd clip.
  const { isVideo } = layoutOf(subject);
  return isVideo ? (frame * meter.more) / (meter.more + (meter.more % 2)) - 1 : frame;
}

function seriesOf(subject: Subject, meter: TokenMeter): Series {
  const { few, more } = meter;
  return { count: (length) => meter.count(length), few, more, slack: SLACK_TOKENS, mayPair: layoutOf(subject).isVideo };
}

/** Undefined when the server has answered the largest trial. */
async function sendLargest(subject: Subject, meter: TokenMeter): Promise<PreflightCheck | undefined> {
  const { clips, frames } = layoutOf(subject);
  try {
    await meter.reply(frames, clips);
    return undefined;
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    return unanswered("fit", largestOf(subject), error, profileOf(subject.server.profile).remedies.smallContext);
  }
}

function judgeGrowth(
  subject: Subject,
  meter: TokenMeter,
  growth: Growth,
  unit: string,
  costs: Costs & { short: number },
): PreflightCheck {
  const { clips, frames } = layoutOf(subject);
  const { droppedFrames, shrunkFrames } = profileOf(subject.server.profile).remedies;
  if (growth.kind === "capped") {
    const sent = unit === "clips" ? `${clips} clips` : `${frames} frames${clips > 1 ? " of a clip" : ""}`;
    const found = `The server keeps no more than about ${growth.kept} of the ${sent}: its token count grows no further.`;
    return acceptableFault(subject, "frames", "FRAMES_DROPPED", found, droppedFrames);
  }
  if (growth.kind === "slowed") {
    const found =
      `The server shrinks or drops frames as it gets more ${unit}: a frame costs ${tokens(costs.short)} in a short ` +
      `request, and ${tokens(costs.frame + costs.prefix)} in the largest. Its loss would be reported as the model's.`;
    return acceptableFault(subject, "frames", "FRAMES_SHRUNK", found, shrunkFrames);
  }
  if (growth.kind === "flat") {
    const found = "A longer clip costs no more tokens than a short one, so the server resamples or shrinks each video.";
    return acceptableFault(subject, "frames", "VIDEO_RESAMPLED", found, `use --delivery images, or ${shrunkFrames}`);
  }
  if (meter.cache === "hidden") {
    const found = "The server's count leaves out cached tokens, so frames that it drops during a run would not show.";
    return warning("frames", "COUNTS_OMIT_CACHE", found);
  }
  return passed(
    "frames",
    `The count grows with all ${counted(clips * frames, "frame")}, by ${tokens(costs.frame)} each.`,
  );
}

function judgeFit(subject: Subject, costs: Costs): PreflightCheck {
  const ceiling = figuresOf(subject, costs).frameCeiling;
  const { clips, frames } = layoutOf(subject);
  const need = `needs ${describeNeed(subject, costs)}`;
  if (ceiling === undefined || ceiling >= clips * frames) return passed("fit", `The largest trial ${need}`);
  const { smallContext } = profileOf(subject.server.profile).remedies;
  return fault("fit", "CONTEXT_OVERFLOW", `The largest trial does not fit: it ${need} ${toFix(smallContext)}`);
}

function figuresOf({ server, generation }: Subject, { text, frame, prefix }: Costs): Omit<Sizes, "checks"> {
  const { contextTokens } = server;
  if (frame <= 0) return {};
  if (contextTokens === undefined) return { tokensPerFrame: frame };
  const promptTokens = text + generation.maxTokens;
  const ceiling = frameCeiling({ contextTokens, promptTokens, tokensPerFrame: frame, prefixTokens: prefix });
  return { tokensPerFrame: frame, frameCeiling: ceiling };
}

function describeNeed(subject: Subject, costs: Costs): string {
  const { clips, frames } = layoutOf(subject);
  const prompt = Math.round(costs.text + clips * frames * (costs.frame + costs.prefix));
  const need = `${tokens(prompt)}, and ${tokens(subject.generation.maxTokens)} for its reply (--max-tokens).`;
  const { contextTokens } = subject.server;
  const ceiling = figuresOf(subject, costs).frameCeiling;
  if (contextTokens === undefined || ceiling === undefined) return need;
  return `${need} The context holds ${tokens(contextTokens)}, so the frame ceiling is ${counted(ceiling, "frame")}.`;
}

function largestOf({ largestTrial: { frames, frameWidth, frameHeight } }: Subject): string {
  return `the largest trial, with ${counted(frames, "frame")} of ${frameWidth}×${frameHeight}`;
}

function tokens(amount: number): string {
  return counted(Math.round(amount * 10) / 10, "token");
}
