export interface Size {
  width: number;
  height: number;
}

/** Frames wanted at one size, by index. */
export interface Wanted extends Size {
  indices: number[];
}

/** What a full decode shows about a video. */
export interface Timeline {
  /** Each frame's timestamp in microseconds, strictly rising. */
  stamps: number[];
  /** True when the decoder met errors, so that frames may be lost or patched up. */
  damaged: boolean;
}

/** How a player shows a video. */
export interface Playback {
  /** The time of the first frame, where the picture starts later than the sound. */
  start?: number;
  /** For a folder of frames. Default 1. */
  fps?: number;
  isHdr?: boolean;
  /** As ffmpeg names it. */
  codec?: string;
}

/** Seconds on a player's clock. */
export function timesOf(stamps: number[], { start = 0, fps = 1 }: Playback): number[] {
  const [first = 0] = stamps;
  return stamps.map((stamp) => start + (stamp - first) / 1e6 / fps);
}

/** What is known about a video without decoding it. The size is that of its first frame, as a player shows it. */
export interface Survey extends Size, Playback {
  stamps: number[];
  duration: number;
}

export interface Extraction {
  timeline: Timeline;
  /** Undefined when this extraction did not make that frame. */
  jpeg(size: Size, index: number): Promise<Buffer | undefined>;
}

/** A video file or a folder of frames on this machine. */
export interface Source {
  /** SHA-256 of the content. */
  digest(): Promise<string>;
  /** The frames' timestamps, as far as they can be read cheaply. Checks that the first frame decodes. */
  survey(): Promise<Survey>;
  /** Makes the wanted frames, which last until `use` ends. Without a known timeline it may miss some. */
  extract<T>(wanted: Wanted[], known: Timeline | undefined, use: (extraction: Extraction) => Promise<T>): Promise<T>;
  /** The same frames from less decoding. It calls `use` only where they are sure to be the same. */
  skim?(wanted: Wanted[], use: (extraction: Extraction) => Promise<void>): Promise<void>;
}

export function sizeName({ width, height }: Size): string {
  return `${width}x${height}`;
}
