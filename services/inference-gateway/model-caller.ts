import { at } from "../../core/collections.ts";
import { messageOf } from "../../core/errors.ts";
import type { ResolvedServing } from "../../core/serving.ts";
import { backoffMs, pause } from "../../platform/waiting.ts";
import { EVENT_PAGE_BYTES, eventBytes } from "../../protos/topics.ts";
import type { Reply } from "../../protos/types.ts";
import { type EncodedFrames, MissingFrameError } from "./frame-cache.ts";
import type { HttpClient, HttpResponse } from "./http-client.ts";
import { apiUrl, authHeaders, chatBody, errorText, type LoadedMessage, readCompletion } from "./openai.ts";
import type { CallResult, Turn } from "./schedule.ts";
import type { Secrets } from "./secrets.ts";

const FIRST_BACKOFF_MS = 500;
const LONGEST_WAIT_MS = 60_000;
const REASONING_CHARACTERS_KEPT = 50_000;

export interface ModelAccess {
  http: HttpClient;
  frames: EncodedFrames;
  secrets: Secrets;
}

type Attempt = { reply: Reply } | { failure: string; retryable: boolean; waitMs?: number };

/** Gets one call answered by one of a checkpoint's endpoints, or says why it could not. */
export class ModelCaller {
  readonly #team: string;
  readonly #serving: ResolvedServing;
  readonly #access: ModelAccess;
  readonly #apiKey: string | undefined;
  readonly #inFlight = new Map<string, number>();

  constructor(team: string, serving: ResolvedServing, access: ModelAccess) {
    this.#team = team;
    this.#serving = serving;
    this.#access = access;
    this.#apiKey = access.secrets(team, serving.apiKeyEnv);
  }

  /** Throws only when the call is called off, or our own storage fails; a server's fault is a result. */
  async call(turn: Turn, beforeAttempt: () => Promise<void>, signal: AbortSignal): Promise<CallResult> {
    const { batch } = turn;
    let body: Buffer[];
    try {
      body = chatBody(this.#serving.servedModel, await this.#load(turn), batch.event.generation);
    } catch (error) {
      if (error instanceof MissingFrameError) return { failure: error.message };
      throw error;
    }
    for (let attempt = 1; ; attempt++) {
      await beforeAttempt();
      const endpoint = batch.endpoint ?? this.#leastBusy();
      batch.endpoint = endpoint;
      const result = await this.#attempt(endpoint, body, signal);
      signal.throwIfAborted();
      if ("reply" in result) return result;
      if (!result.retryable || attempt >= this.#serving.maxAttempts)
        return { failure: `${endpoint}: ${result.failure}` };
      batch.endpoint = this.#leastBusy(endpoint);
      await pause(result.waitMs ?? backoffMs(attempt, FIRST_BACKOFF_MS, LONGEST_WAIT_MS), signal);
    }
  }

  #load({ batch, messages }: Turn): Promise<LoadedMessage[]> {
    const framesOf = (clip: number): Promise<Buffer[]> =>
      Promise.all(at(batch.event.clips, clip).frames.map(({ hash }) => this.#access.frames(this.#team, hash)));
    return Promise.all(
      messages.map(async ({ role, parts }) => ({
        role,
        parts: await Promise.all(parts.map(({ text = "", clip }) => (clip === undefined ? text : framesOf(clip)))),
      })),
    );
  }

  #leastBusy(avoid?: string): string {
    const load = (endpoint: string): number => (endpoint === avoid ? Infinity : (this.#inFlight.get(endpoint) ?? 0));
    return this.#serving.endpoints.reduce((best, endpoint) => (load(endpoint) < load(best) ? endpoint : best));
  }

  async #attempt(endpoint: string, body: Buffer[], signal: AbortSignal): Promise<Attempt> {
    const url = apiUrl(endpoint, "/chat/completions");
    const request = { url, body, headers: authHeaders(this.#apiKey), timeoutMs: this.#serving.timeoutSeconds * 1000 };
    this.#inFlight.set(endpoint, (this.#inFlight.get(endpoint) ?? 0) + 1);
    try {
      return this.#read(await this.#access.http.send({ method: "POST", ...request }, signal));
    } catch (error) {
      return { failure: messageOf(error), retryable: true };
    } finally {
      this.#inFlight.set(endpoint, (this.#inFlight.get(endpoint) ?? 1) - 1);
    }
  }

  #read({ status, headers, text }: HttpResponse): Attempt {
    if (status !== 200) {
      const failure = `HTTP ${status}: ${errorText(text, this.#apiKey)}`;
      const seconds = Number(headers["retry-after"]);
      const waitMs = seconds > 0 ? Math.min(seconds * 1000, LONGEST_WAIT_MS) : undefined;
      return { failure, retryable: status >= 500 || status === 408 || status === 429, waitMs };
    }
    const reply = readCompletion(text);
    if (!reply) return { failure: `the reply is no completion: ${errorText(text, this.#apiKey)}`, retryable: true };
    if (eventBytes(reply.text) > EVENT_PAGE_BYTES) {
      return { failure: "the reply is over 400 kB: lower maxTokens (--max-tokens)", retryable: false };
    }
    return { reply: { ...reply, reasoning: reply.reasoning?.slice(-REASONING_CHARACTERS_KEPT) } };
  }
}
