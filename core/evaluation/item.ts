import type { Cue } from "../../protos/types.ts";

/** A stretch of one video: frames with start ≤ time < end, in seconds. Without bounds it is the whole video. */
export interface ClipSpan {
  /** A file or a folder of frames, relative to the videos folder, with forward slashes. */
  video: string;
  start?: number;
  end?: number;
}

/** An earlier exchange of a dialogue, which is the same under every condition. */
export interface DialogueTurn {
  question: string;
  answer: string;
}

/** A question about a clip. */
export interface Item {
  id: string;
  /** The item's row in the dataset file, for messages. */
  row: number;
  clip: ClipSpan;
  question: string;
  /** 2 to 26 texts, without their letters. An open-ended item has none. */
  options: string[];
  /** The letter of the right option, or an open-ended item's reference answer. Empty where a test set hides it. */
  truth: string;
  task: string;
  videoType?: string;
  /** Other dataset columns, such as `duration` or `domain`, for filters and breakdowns. */
  strata?: Record<string, string>;
  history?: DialogueTurn[];
  /** The frames a second of its folder of frames. Default 1. */
  fps?: number;
  /** The cues that its benchmark shows. Absent where the dataset was registered without subtitles. */
  subtitles?: Cue[];
  /** For Video-MME-v2's group score, such as `[1, [2, 3], 4]`. */
  groupStructure?: string;
  /** The background clips that the dataset names, each by `clipName`, in order, keyed by the number of positions. */
  backgrounds?: Record<number, string[]>;
}

/** The task of items whose file names none. */
export const DEFAULT_TASK = "all";

/**
 * Items with the same clip name share their frames, so their results are correlated. Statistics treat them as one unit.
 */
export function clipName({ video, start, end }: ClipSpan): string {
  return start === undefined && end === undefined ? video : `${video}#t=${start ?? 0},${end ?? ""}`;
}

export function isOpenEnded({ options }: { options: string[] }): boolean {
  return options.length === 0;
}

export function optionLetter(index: number): string {
  return String.fromCharCode(65 + index);
}

export function clipNamed(name: string): ClipSpan {
  const [, video = name, start, end] = /^(.*)#t=([\d.e+-]+),([\d.e+-]*)$/s.exec(name) ?? [];
  return { video, ...(start && { start: Number(start) }), ...(end && { end: Number(end) }) };
}

export const HIDDEN_ANSWER = "The answer is hidden, so the reply is not scored.";
