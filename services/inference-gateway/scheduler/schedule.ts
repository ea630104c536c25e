import { at, groupBy } from "../../../core/base/collections.ts";
import type { Answer, Call, CallsRequested, EvaluationRevision, Recipient, Reply } from "../../../protos/types.ts";

export type CallResult = { reply: Reply } | { failure: string };

/** A batch in memory. */
export interface OpenBatch {
  event: CallsRequested;
  /** Calls that it has yet to start, in order. Empty until the stored replies have been looked up. */
  unstarted: Pick<Turn, "pending" | "call">[];
  inFlight: number;
  unsettled: number;
  /** Replies that have not been published yet. */
  replies: Answer[];
  failures: Answer[];
  /** Its stored replies have been looked up. */
  isAdmitted?: boolean;
  /** Another batch has been read in its place. */
  isReplaced?: boolean;
  /** The endpoint that holds its prefix in cache. */
  endpoint?: string;
}

/** One model call to make. Its reply is shared by every call that has the same key. */
export interface PendingCall {
  key: string;
  waiters: { batch: OpenBatch; callId: string }[];
  started: boolean;
  /** Aborts when no batch wants the reply any more. */
  unwanted: AbortController;
}

export interface Turn {
  batch: OpenBatch;
  pending: PendingCall;
  call: Call;
  hasEnded?: boolean;
}

/** What decides whether an evaluation may have a turn. */
interface RunState {
  maySpend: boolean;
  expectsBatches: boolean;
}

export interface ReadyAnswers {
  evaluation: EvaluationRevision;
  recipient: Recipient;
  answers: Answer[];
  /** The numbers of the batches that these answers complete. */
  finished: number[];
}

export function sameRevision(a: EvaluationRevision, b: EvaluationRevision): boolean {
  return a.id === b.id && a.revision === b.revision;
}

function hasWork({ isAdmitted, inFlight, unstarted }: OpenBatch): boolean {
  return !isAdmitted || inFlight > 0 || unstarted.some(({ pending }) => !pending.started);
}

/** Decides which call of a checkpoint goes next, and sends calls with the same key only once. It does no I/O. */
export class Schedule {
  #batches: OpenBatch[] = [];
  readonly #pendingCalls = new Map<string, PendingCall>();
  /** By evaluation: when it last had a turn. */
  readonly #lastTurns = new Map<string, number>();
  #turns = 0;

  /** How many finished batches wait to be flushed. */
  get finishedBatches(): number {
    return this.#batches.reduce((count, { unsettled }) => count + Number(unsettled === 0), 0);
  }

  /** The unfinished batches whose calls go to this endpoint. */
  batchesAt(endpoint: string): number {
    return this.#batches.filter((batch) => batch.endpoint === endpoint && hasWork(batch)).length;
  }

  /** How many batches have no call left to send or in flight, and have not been replaced yet. */
  get spentBatches(): number {
    return this.#batches.filter((batch) => !hasWork(batch) && !batch.isReplaced).length;
  }

  /** How many batches of an evaluation still have calls to send or in flight. The other batches count as replaced. */
  makeRoom(evaluation: EvaluationRevision): number {
    const open = this.openBatches(evaluation);
    for (const batch of open) batch.isReplaced = !hasWork(batch);
    return open.filter(hasWork).length;
  }

  openBatches(evaluation: EvaluationRevision): OpenBatch[] {
    return this.#batches.filter(({ event }) => sameRevision(event.evaluation, evaluation));
  }

  /**
   * Opens a batch, and returns the function to call with its stored replies. The batch joins the pending calls before
   * the response cache is read, so a reply that is saved meanwhile reaches it one way or the other.
   */
  open(event: CallsRequested, keys: string[]): (stored: Map<string, Reply>, failed?: Map<string, string>) => void {
    const batch: OpenBatch = { event, unstarted: [], inFlight: 0, unsettled: keys.length, replies: [], failures: [] };
    this.#batches.push(batch);
    const pendingCalls = event.calls.map((call, index) => {
      const key = at(keys, index);
      const pending = this.#pendingCalls.get(key) ?? {
        key,
        waiters: [],
        started: false,
        unwanted: new AbortController(),
      };
      pending.waiters.push({ batch, callId: call.id });
      this.#pendingCalls.set(key, pending);
      return { pending, call };
    });
    return (stored, failed) => {
      for (const { pending } of pendingCalls) {
        const reply = stored.get(pending.key);
        const failure = failed?.get(pending.key);
        if (reply) this.#settle(pending, { reply });
        else if (failure !== undefined && !pending.started) this.#settle(pending, { failure });
      }
      batch.isAdmitted = true;
      batch.unstarted = pendingCalls.filter(({ pending }) => !pending.started);
    };
  }

  /**
   * Evaluations take turns. Within an evaluation, the oldest batch with no call in flight goes next, so that each call
   * finds the prefix that the previous call left in the cache. A batch gets a second call in flight only when every
   * batch is busy and no new batch is expected.
   */
  next(stateOf: (evaluation: string) => RunState | undefined): Turn | undefined {
    let best: OpenBatch | undefined;
    const lastTurn = ({ event }: OpenBatch): number => this.#lastTurns.get(event.evaluation.id) ?? 0;
    for (const batch of this.#batches) {
      while (batch.unstarted[0]?.pending.started) batch.unstarted.shift();
      const state = stateOf(batch.event.evaluation.id);
      if (batch.unstarted.length === 0 || !state?.maySpend) continue;
      if (batch.inFlight > 0 && state.expectsBatches) continue;
      if (!best || (lastTurn(batch) - lastTurn(best) || batch.inFlight - best.inFlight) < 0) best = batch;
    }
    const wanted = best?.unstarted.shift();
    if (!best || !wanted) return undefined;
    wanted.pending.started = true;
    best.inFlight += 1;
    this.#lastTurns.set(best.event.evaluation.id, ++this.#turns);
    return { batch: best, ...wanted };
  }

  /** The call is over, so its batch may send the next, although its reply may still be unverified. */
  end(turn: Turn): void {
    if (!turn.hasEnded) turn.batch.inFlight -= 1;
    turn.hasEnded = true;
  }

  finish(turn: Turn, result: CallResult): void {
    this.end(turn);
    this.#settle(turn.pending, result);
  }

  /** Gives a call back unanswered, for any other batch that wants its reply. */
  giveBack(turn: Turn): void {
    const { pending } = turn;
    this.end(turn);
    pending.started = false;
    for (const { batch: waiter, callId } of pending.waiters) {
      const call = waiter.event.calls.find(({ id }) => id === callId) as Call;
      waiter.unstarted.unshift({ pending, call });
    }
  }

  #settle(pending: PendingCall, result: CallResult): void {
    pending.started = true;
    if (this.#pendingCalls.get(pending.key) === pending) this.#pendingCalls.delete(pending.key);
    for (const { batch, callId } of pending.waiters.splice(0)) {
      ("reply" in result ? batch.replies : batch.failures).push({ id: callId, ...result });
      batch.unsettled -= 1;
    }
  }

  /** Drops the batches of every other evaluation, and aborts the calls that only they wanted. */
  keepOnly(evaluations: EvaluationRevision[]): void {
    const kept = this.#batches.filter(({ event }) => evaluations.some((one) => sameRevision(one, event.evaluation)));
    if (kept.length === this.#batches.length) return;
    this.#batches = kept;
    const open = new Set(kept);
    for (const pending of this.#pendingCalls.values()) {
      pending.waiters = pending.waiters.filter(({ batch }) => open.has(batch));
      if (pending.waiters.length > 0) continue;
      this.#pendingCalls.delete(pending.key);
      pending.unwanted.abort();
    }
  }

  /**
   * Takes the answers that are ready to publish. Failures wait for the end of their batch: after a crash an open batch
   * runs again, and a call must not be announced first as failed and then as answered.
   */
  flush(): ReadyAnswers[] {
    const ripe = this.#batches.filter(({ replies, unsettled }) => replies.length > 0 || unsettled === 0);
    this.#batches = this.#batches.filter(({ unsettled }) => unsettled > 0);
    return [...groupBy(ripe, ({ event }) => `${event.evaluation.id} ${event.recipient}`).values()].map((batches) => {
      const { evaluation, recipient } = at(batches, 0).event;
      const finished = batches.filter(({ unsettled }) => unsettled === 0);
      const answers = [
        ...batches.flatMap(({ replies }) => replies.splice(0)),
        ...finished.flatMap(({ failures }) => failures),
      ];
      return { evaluation, recipient, answers, finished: finished.map(({ event }) => event.number) };
    });
  }
}
