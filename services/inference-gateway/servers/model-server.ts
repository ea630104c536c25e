// What the rest of the gateway knows of a model server, whatever its kind.
import type { FrameSize, Generation, Reply, ServerIdentity, Speaker } from "../../../protos/types.ts";

/** A video file in base64, and how many frames it holds. */
export interface LoadedMp4 {
  mp4: Buffer;
  frames: number;
}

/** Text, or a clip's frames, each a JPEG in base64. With the delivery mp4, one file stands for all the clips. */
export type LoadedPart = string | Buffer[] | LoadedMp4;

export interface LoadedMessage {
  role: Speaker;
  parts: LoadedPart[];
}

export interface ModelRequest {
  messages: LoadedMessage[];
  /** Its `delivery` decides whether a clip goes as images or as one list of frames. */
  generation: Generation;
  /** Of all its frames, where they have one size. It is not sent. */
  frameSize?: FrameSize;
  /** Asks for `promptText`, where the profile has `echoesPrompt`. */
  echoPrompt?: boolean;
  /** With `sendFramesOnce`: an image's id, and whether the server holds it already. */
  identifyFrame?(frame: Buffer): { id: string; isHeld: boolean };
}

export interface ServerReply extends Reply {
  /** The prompt as the chat template laid it out, with a placeholder for each image or video. */
  promptText?: string;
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
  /** Names the remedy where there is one. It holds no secret, and not the endpoint. */
  message: string;
  /** How long the server asked us to wait. */
  waitMs?: number;
}

export type Attempt = ({ reply: ServerReply } | { fault: ServerFault }) & {
  /** It went over a connection made for it, so the process behind the URL may be a new one. */
  reconnected?: boolean;
};

/** One endpoint. Its methods throw only when the signal aborts; a fault of the server is a result. */
export interface ModelServer {
  endpoint: string;
  /** Whether it is up and serves the model, and what it says of the weights. It is cheap, and called often. */
  identify(signal: AbortSignal): Promise<{ identity: ServerIdentity } | { fault: ServerFault }>;
  /** One attempt, after `identify` has succeeded at least once. */
  ask(request: ModelRequest, signal: AbortSignal): Promise<Attempt>;
}

/** The cheapest request that shows whether a server answers at all. */
export const CANARY: ModelRequest = {
  messages: [{ role: "user", parts: ["Hello"] }],
  generation: { maxTokens: 1, temperature: 0, delivery: "images" },
};

export function clipsOf({ messages }: ModelRequest): Buffer[][] {
  return messages.flatMap(({ parts }) => parts.filter((part) => Array.isArray(part)));
}

/** The frames in the longest of a request's videos; undefined when it has none. */
export function longestVideo(request: ModelRequest): number | undefined {
  if (request.generation.delivery === "images") return undefined;
  const lengths = request.messages
    .flatMap(({ parts }) => parts)
    .flatMap((part) => (typeof part === "string" ? [] : Array.isArray(part) ? part.length : part.frames));
  return lengths.length > 0 ? Math.max(...lengths) : undefined;
}
