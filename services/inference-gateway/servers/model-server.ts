// What the rest of the gateway knows of a model server, whatever its kind.
import type { FrameSize, Generation, Reply, ServerIdentity, Speaker, Warning } from "../../../protos/types.ts";

/** A video file in base64, how many frames it holds, and how long each lasts. */
export interface LoadedMp4 {
  mp4: Buffer;
  frames: number;
  frameSeconds: number;
}

/** Text, or a clip's frames, each a JPEG in base64. With the delivery mp4, one file replaces all the clips. */
export type LoadedPart = string | Buffer[] | LoadedMp4;

export interface LoadedMessage {
  role: Speaker;
  parts: LoadedPart[];
}

export interface ModelRequest {
  messages: LoadedMessage[];
  /** Its `delivery` decides whether a clip goes as images or as one list of frames. */
  generation: Generation;
  /** The size of the request's frames, if they all have the same size. It is not sent. */
  frameSize?: FrameSize;
  /** Each frame's time, where the profile `takesFrameTimes`. */
  frameTimes?: number[];
  /** Asks for `promptText`, where the profile has `echoesPrompt`. */
  echoPrompt?: boolean;
  /** Asks for `likeliest`. The request must also ask the server for log probabilities. */
  echoLogprobs?: boolean;
  /** It repeats a trial whose reply is stored, to see that the weights are the same. */
  isRecheck?: boolean;
  /** Asks another of the server's models than the checkpoint, such as an adapter's base. */
  model?: string;
  /** Present where the server takes a description of the request's videos. */
  mediaOptions?: MediaOptions;
  /** With `sendFramesOnce`: an image's id, and whether the server holds it already. */
  identifyFrame?(frame: Buffer): { id: string; isHeld: boolean };
}

/** These options apply to every video of a request, so only a request with one list of frames can have times. */
export interface MediaOptions {
  clock?: { times: number[]; seconds: number };
}

export interface ServerReply extends Reply {
  /** The prompt as the chat template laid it out, with a placeholder for each image or video. */
  promptText?: string;
  /** The likeliest first tokens. */
  likeliest?: { token: string; logprob: number }[];
}

/** What a server shows of its own flags. */
export interface Inspection {
  warnings: Warning[];
  adapter?: {
    path: string;
    /** The name of the model that it adapts. */
    base: string;
    /** Absent where the gateway cannot read the adapter's file. */
    tensors?: string[];
    /** Whether the server applies weights for the vision tower. Absent where it does not say. */
    appliesTower?: boolean;
  };
}

export interface ServerFault {
  /**
   * - `away`: the server cannot be reached, or says that it is not up.
   * - `busy`: it asks us to slow down.
   * - `slow`: the deadline passed.
   * - `transient`: it failed, and might not next time.
   * - `rejected`: it will never take this request, but may take others.
   * - `permanent`: no request will fare better until someone acts.
   */
  kind: "away" | "busy" | "slow" | "transient" | "rejected" | "permanent";
  /** Stable, for programs, such as CONTEXT_OVERFLOW. */
  reason: string;
  /** Names the remedy if there is one. It contains neither a secret nor the endpoint. */
  message: string;
  /** How long the server asked us to wait. */
  waitMs?: number;
}

export type Attempt = ({ reply: ServerReply } | { fault: ServerFault }) & {
  /** The attempt used a new connection, so the process behind the URL may have changed. */
  reconnected?: boolean;
};

/** One endpoint. Its methods throw only when the signal aborts; a fault of the server is a result. */
export interface ModelServer {
  endpoint: string;
  /** Whether it is up and serves the model, and what it says of the weights. It is cheap, and called often. */
  identify(signal: AbortSignal): Promise<{ identity: ServerIdentity } | { fault: ServerFault }>;
  /** One attempt, after `identify` has succeeded at least once. */
  ask(request: ModelRequest, signal: AbortSignal): Promise<Attempt>;
  /** Asked once, at preflight. */
  inspect(signal: AbortSignal): Promise<Inspection>;
  /** The text that the model would be given, with media expanded. Generates nothing. Undefined if not available. */
  renderPrompt(request: ModelRequest, signal: AbortSignal): Promise<string | undefined>;
}

/** The end of a reply's reasoning that is stored with it. */
export const REASONING_CHARACTERS_KEPT = 50_000;

/** Distinguishes a recheck from a trial in a proxy's log. */
export const RECHECK_HEADER = "x-framegauge-recheck";

/** The cheapest request that shows whether a server answers at all. */
export const CANARY: ModelRequest = {
  messages: [{ role: "user", parts: ["Hello"] }],
  generation: { maxTokens: 1, temperature: 0, delivery: "images" },
};

/** The route or the model is not there, which says more about the server than about the request. */
export function isMissing({ reason }: ServerFault): boolean {
  return reason === "NOT_FOUND" || reason === "MODEL_UNKNOWN";
}

/** The model stopped by itself, and the server classified all its output as reasoning. */
export function isReasoningOnly({ text, reasoning, finish }: Reply): boolean {
  return finish === "stop" && text.trim() === "" && Boolean(reasoning?.trim());
}

/** Qwen3-VL refuses a video of one frame. */
export function atLeastTwo<T>(list: T[]): T[] {
  return list.length === 1 ? [...list, ...list] : list;
}

export function clipsOf({ messages }: ModelRequest): Buffer[][] {
  return messages.flatMap(({ parts }) => parts.filter((part) => Array.isArray(part)));
}

/** The frames in the longest of a request's videos; undefined when it has none. */
export function longestVideo(request: ModelRequest): number | undefined {
  if (request.generation.delivery === "images") return undefined;
  const lengths = request.messages
    .flatMap(({ parts }) => parts)
    .flatMap((part) => (typeof part === "string" ? [] : Array.isArray(part) ? atLeastTwo(part).length : part.frames));
  return lengths.length > 0 ? Math.max(...lengths) : undefined;
}
