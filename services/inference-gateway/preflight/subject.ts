import { SHORTEST_MP4_FRAME_SECONDS } from "../../../core/evaluation/frame-times.ts";
import type { PlainColour } from "../../../core/evaluation/serving/preflight-questions.ts";
import type { AcceptableFault } from "../../../core/evaluation/serving/serving.ts";
import { seededRandom } from "../../../core/statistics/random.ts";
import { encodeMp4 } from "../../../platform/media/mp4.ts";
import type {
  Inspection,
  LoadedPart,
  MediaOptions,
  ModelRequest,
  ServerFault,
  ServerReply,
} from "../servers/model-server.ts";
import type { Proposal } from "../servers/review.ts";
import { drawPicture } from "./pictures.ts";

/** One endpoint under test, and the evaluation that it is to serve. */
export interface Subject extends Proposal {
  endpoint: string;
  /** Never answered from the response cache. A fault is returned only after its retries; an outage throws. */
  ask(request: ModelRequest): Promise<{ reply: ServerReply } | { fault: ServerFault }>;
  inspect(): Promise<Inspection>;
  renderPrompt(request: ModelRequest): Promise<string | undefined>;
  acceptedFaults?: AcceptableFault[];
  /** Set once the server is known to accept media options. */
  mediaOptions?: MediaOptions;
  signal: AbortSignal;
}

export class Unanswered extends Error {
  readonly fault: ServerFault;

  constructor(fault: ServerFault) {
    super(fault.message);
    this.fault = fault;
  }

  /** Repeating the same request would never succeed. */
  get isRefusal(): boolean {
    return this.fault.kind === "rejected" || this.fault.kind === "permanent";
  }
}

/** Sends one message, as the evaluation would unless told otherwise. Throws Unanswered. */
export async function ask(
  subject: Subject,
  parts: LoadedPart[],
  { maxTokens = subject.generation.maxTokens, ...more }: Partial<ModelRequest> & { maxTokens?: number } = {},
): Promise<ServerReply> {
  const generation = { ...subject.generation, maxTokens };
  const mediaOptions = parts.some((part) => typeof part !== "string") ? subject.mediaOptions : undefined;
  const result = await subject.ask({ messages: [{ role: "user", parts }], generation, mediaOptions, ...more });
  if ("fault" in result) throw new Unanswered(result.fault);
  return result.reply;
}

interface ClipOptions {
  frames: number;
  colour: PlainColour;
  seed: string;
  frameSeconds?: number;
}

/** A clip in the evaluation's frame size and delivery. The same seed gives the same pixels. */
export async function makeClip(
  { largestTrial, generation, signal }: Subject,
  { frames, colour, seed, frameSeconds = SHORTEST_MP4_FRAME_SECONDS }: ClipOptions,
): Promise<LoadedPart> {
  const random = seededRandom(seed);
  const jpegs: Buffer[] = [];
  while (jpegs.length < frames) {
    signal.throwIfAborted();
    jpegs.push(await drawPicture(colour, largestTrial.frameWidth, largestTrial.frameHeight, random));
  }
  if (generation.delivery === "mp4")
    return { mp4: inBase64(await encodeMp4(jpegs, frameSeconds, signal)), frames, frameSeconds };
  return jpegs.map(inBase64);
}

/** The largest trial as the server receives it. Only frame lists show the server where a clip ends. */
export function layoutOf({ largestTrial, generation }: Subject): { clips: number; frames: number; isVideo: boolean } {
  const clips = generation.delivery === "frame-lists" ? largestTrial.clips : 1;
  return { clips, frames: Math.floor(largestTrial.frames / clips), isVideo: generation.delivery !== "images" };
}

function inBase64(bytes: Buffer): Buffer {
  return Buffer.from(bytes.toString("base64"), "latin1");
}
