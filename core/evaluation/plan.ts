import type { Choices, Message, Part, TrialShape, Warning } from "../../protos/types.ts";
import { sha256 } from "../base/digest.ts";
import type { BudgetSampling } from "./budget-sampling.ts";
import type { FrameOrder } from "./frame-order.ts";
import type { ClipSpan, Item } from "./item.ts";

/** A video's properties, as measured at registration. */
export interface VideoShape {
  /** The digest of its content. */
  digest?: string;
  /** Seconds. */
  duration: number;
  /** Counted from the packet index. Fewer frames may really decode. */
  frameCount: number;
  /** As a player shows it: turned upright, and in square pixels. */
  width: number;
  height: number;
}

/** All that a plan is made from. */
export interface PlanInput {
  items: Item[];
  /** By name. */
  videos: Map<string, VideoShape>;
  /** The videos that a probe may be inserted into. */
  backgrounds?: string[];
  passages?: string[];
  /** For a plan in stages, once its first stage has ended. */
  choices?: Choices;
}

/** Frames wanted from a clip, before any is extracted. */
export interface ClipRequest extends ClipSpan {
  /** The clip is one of the equal segments that the whole video is sampled into. */
  segment?: { index: number; of: number };
  /** The frames are generated, and `video` is only a name for them. */
  drawn?: "template" | "short" | "long";
  frames: number;
  width: number;
  height: number;
  /** Without it, exactly `frames` are taken, as the position protocol does. With it, `frames` is a forecast. */
  sampling?: BudgetSampling;
  /** Which of the sampled frames to show, and in what order. Their times still rise. */
  order?: FrameOrder;
}

export class PlannedTrial {
  readonly item: string;
  readonly condition: string;
  readonly #ask: (shown: Part[]) => Message[];
  readonly #shown: Part[];

  /** The trials of an item share their `ask`, and those of a condition their `shown`. */
  constructor(item: string, condition: string, ask: (shown: Part[]) => Message[], shown: Part[]) {
    this.item = item;
    this.condition = condition;
    this.#ask = ask;
    this.#shown = shown;
  }

  /** Their `clip` parts index the clips of the trial's group. They are made when read, so a large plan stays small. */
  get messages(): Message[] {
    return this.#ask(this.#shown);
  }

  under(condition: string): PlannedTrial {
    return new PlannedTrial(this.item, condition, this.#ask, this.#shown);
  }
}

/** Trials that share a probe clip and its background, in the order that warms a server's prefix cache. */
export interface TrialGroup {
  clips: ClipRequest[];
  trials: PlannedTrial[];
}

/** What a protocol makes of items and settings. */
export interface Plan {
  items: Item[];
  conditions: string[];
  groups: TrialGroup[];
  /** By item, and then by each condition that is a rate. */
  framesByRate?: Map<string, Record<string, number>>;
  /**
   * Set where later trials depend on the outcomes of earlier ones. Only the first `settledGroups` may be asked, and the
   * rest is a forecast of the most that can follow. The last stage has no forecast.
   */
  stage?: { number: number; settledGroups?: number };
  /** What it leaves out or changes. */
  warnings?: Warning[];
}

export function secondsOf(
  { video, start = 0, end = Infinity }: ClipSpan,
  videos: PlanInput["videos"],
): number | undefined {
  const duration = videos.get(video)?.duration;
  return duration === undefined ? undefined : Math.min(end, duration) - start;
}

/** Replaces an item's id wherever the user's text would be awkward, such as in a URL. */
export function itemKey(itemId: string): string {
  return sha256(itemId).slice(0, 16);
}

/** Derived from content, so that every service and every attempt gives a trial the same id. */
export function trialId(itemId: string, condition: string): string {
  return `${itemKey(itemId)}.${condition}`;
}

export function parseTrialId(id: string): { itemKey: string; condition: string } {
  return { itemKey: id.slice(0, 16), condition: id.slice(17) };
}

type Extent = Pick<TrialShape, "frames" | "frameWidth" | "frameHeight">;

export function pixelsIn({ frames, frameWidth, frameHeight }: Extent): number {
  return frames * frameWidth * frameHeight;
}
