import { LRUCache } from "lru-cache";
import * as z from "zod";
import { at } from "../core/base/collections.ts";
import { sha256 } from "../core/base/digest.ts";
import { messageOf } from "../core/base/errors.ts";
import { type FrameReading, readFrame } from "./read-frame.ts";

/** A refusal, with the status and the code that OpenAI's error body carries. */
export class ApiError extends Error {
  readonly statusCode: number;
  readonly code: string;

  constructor(statusCode: number, message: string, code: string) {
    super(message);
    this.statusCode = statusCode;
    this.code = code;
  }
}

export interface ChatRequest {
  model: string;
  /** The texts and images of all messages, in the order sent. */
  parts: (string | { url: string })[];
  /** How many of them are the system's. */
  systemParts: number;
  logprobs: boolean;
}

const partSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("image_url"), image_url: z.object({ url: z.string() }) }),
]);
const contentSchema = z.preprocess(
  (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content),
  z.array(partSchema),
);
const requestSchema = z.object({
  model: z.string(),
  messages: z.array(z.object({ role: z.string(), content: contentSchema })).min(1),
  logprobs: z.boolean().nullish(),
  stream: z.literal(false, "this server does not stream").nullish(),
});

export function parseChatRequest(body: unknown): ChatRequest {
  const parsed = requestSchema.safeParse(body);
  if (!parsed.success) {
    const { path, message } = at(parsed.error.issues, 0);
    throw new ApiError(400, `${path.join(".") || "body"}: ${message}`, "invalid_value");
  }
  const { model, messages, logprobs } = parsed.data;
  return {
    model,
    parts: messages
      .flatMap(({ content }) => content)
      .map((part) => (part.type === "text" ? part.text : part.image_url)),
    systemParts: messages[0]?.role === "system" ? messages[0].content.length : 0,
    logprobs: logprobs ?? false,
  };
}

const REMEMBERED_FRAMES = 20_000;

/** Reads frames from their URLs. An evaluation sends each frame hundreds of times, so readings are remembered. */
export function frameReader(): (url: string) => Promise<FrameReading> {
  const readings = new LRUCache<string, Promise<FrameReading>, string>({
    max: REMEMBERED_FRAMES,
    memoMethod: (_digest, _stale, { context: url }) => readDataUrl(url),
  });
  return (url) => readings.memo(sha256(url), { context: url });
}

async function readDataUrl(url: string): Promise<FrameReading> {
  const header = /^data:image\/(?:jpeg|png|webp);base64,/.exec(url)?.[0];
  if (!header)
    throw new ApiError(400, "An image must be a base64 data URL of a JPEG, PNG or WebP.", "invalid_image_url");
  try {
    return await readFrame(Buffer.from(url.slice(header.length), "base64"));
  } catch (error) {
    throw new ApiError(400, `An image cannot be decoded: ${messageOf(error)}`, "invalid_image");
  }
}
