import { randomUUID } from "node:crypto";
import { range } from "../../../core/base/collections.ts";
import { COUNT_QUESTION, PREFLIGHT_OPENING } from "../../../core/evaluation/serving/preflight-questions.ts";
import type { Reply } from "../../../protos/types.ts";
import type { LoadedPart } from "../servers/model-server.ts";
import { withTimestamps } from "../servers/requests.ts";
import { ask, layoutOf, makeClip, type Subject, Unanswered } from "./subject.ts";

const FILLER = "These words stand in for the question of a trial, so that the request is as long as one. ";
/** Longer than any other preflight question, so that a count that ignores the text is noticed. */
const FEWEST_CHARACTERS = 200;

/**
 * Gets a server's token counts for requests that differ only in their frames. Each request has as much text as the
 * largest trial, and pictures that no cache has seen. No request is sent twice.
 */
export class TokenMeter {
  /** Two short clips, the difference of whose counts is the cost of frames alone. */
  readonly few: number;
  readonly more: number;
  /** How the server's count treats what it had in its cache, as far as a repeated request shows. */
  cache: "counted" | "reported-apart" | "hidden" | "unseen" = "unseen";
  readonly #subject: Subject;
  readonly #text: string;
  #sent = new Map<string, { parts: LoadedPart[]; reply: Reply }>();
  #maxTokens = 1;

  constructor(subject: Subject) {
    const { frames, isVideo } = layoutOf(subject);
    [this.few, this.more] = isVideo ? videoLengths(frames) : imageCounts(frames);
    this.#subject = subject;
    const length = Math.max(FEWEST_CHARACTERS, subject.largestTrial.textCharacters) - COUNT_QUESTION.length - 1;
    this.#text = `${`${PREFLIGHT_OPENING} `.padEnd(length, FILLER)}\n${COUNT_QUESTION}`;
  }

  /** A meter for another trial of the same evaluation. It keeps this meter's findings and replies. */
  about(subject: Subject): TokenMeter {
    const other = new TokenMeter(subject);
    [other.cache, other.#sent, other.#maxTokens] = [this.cache, this.#sent, this.#maxTokens];
    return other;
  }

  /** Sends the text alone. A server may refuse to stop a thinking model after one token, and is then not asked to. */
  async start(): Promise<void> {
    try {
      const { finish, promptTokens } = await this.reply(0);
      if (finish !== "length" || promptTokens !== 0) return;
    } catch (error) {
      if (!(error instanceof Unanswered) || !error.isRefusal) throw error;
    }
    this.#sent.clear();
    this.#maxTokens = this.#subject.generation.maxTokens;
    await this.reply(0);
  }

  async learnOfCache(): Promise<void> {
    const { parts, reply: first } = await this.#send(this.few || this.more, 1);
    const again = await ask(this.#subject, parts, { maxTokens: this.#maxTokens });
    if ((again.promptTokens ?? 0) < (first.promptTokens ?? 0)) {
      this.cache = withCached(again) === withCached(first) ? "reported-apart" : "hidden";
    } else if (again.cachedTokens) {
      this.cache = "counted";
    }
  }

  /** The prompt tokens of so many clips of so many frames; 0 where the server gives no count. */
  async count(frames: number, clips = 1): Promise<number> {
    const reply = await this.reply(frames, clips);
    return this.cache === "reported-apart" ? withCached(reply) : (reply.promptTokens ?? 0);
  }

  async reply(frames: number, clips = 1): Promise<Reply> {
    return (await this.#send(frames, clips)).reply;
  }

  async #send(frames: number, clips: number): Promise<{ parts: LoadedPart[]; reply: Reply }> {
    const { server, generation, largestTrial } = this.#subject;
    const key = frames > 0 ? [clips, frames, largestTrial.frameWidth, largestTrial.frameHeight].join() : "text";
    const earlier = this.#sent.get(key);
    if (earlier) return earlier;
    const parts: LoadedPart[] = [];
    for (const _ of range(frames > 0 ? clips : 0)) {
      const clip = await makeClip(this.#subject, { frames, colour: "green", seed: randomUUID() });
      // No trial has a shorter timestamp, so none can fall below the cost that is measured here.
      const isStamped = generation.timestamps && Array.isArray(clip);
      parts.push(
        ...(isStamped
          ? withTimestamps(
              clip,
              clip.map(() => 0),
            )
          : [clip]),
      );
    }
    parts.push(this.#text);
    // Where the server does not state its context, only asking for the whole reply shows that there is room for it.
    const needsRoom = server.contextTokens === undefined && 2 * frames * clips >= largestTrial.frames;
    const reply = await ask(this.#subject, parts, { maxTokens: needsRoom ? generation.maxTokens : this.#maxTokens });
    this.#sent.set(key, { parts, reply });
    return { parts, reply };
  }
}

/** Some models give a lone image more tokens than one of several. Neither count may exceed the trial's. */
function imageCounts(frames: number): [number, number] {
  return frames >= 4 ? [2, 4] : [frames - 1, frames];
}

/** Video tokens often come per pair of frames, and some loaders pad a clip to four. */
function videoLengths(frames: number): [number, number] {
  if (frames < 6) return [0, frames];
  return [4, frames < 8 ? 6 : 8];
}

function withCached({ promptTokens = 0, cachedTokens = 0 }: Reply): number {
  return promptTokens + cachedTokens;
}
