import { messageOf } from "../../core/base/errors.ts";
import { retry } from "../../core/base/retry.ts";
import type { EventOf, Topic } from "../../protos/topics.ts";
import { isOutage, retryOutages } from "../base/outages.ts";
import type { Database } from "../database/database.ts";
import type { Log } from "../observability/log.ts";
import type { Instruments } from "../observability/metrics.ts";
import { findDeletion, isDeletion, subjectOf } from "./deleted.ts";
import { type Envelope, unseal } from "./envelope.ts";
import { park } from "./parked.ts";
import type { Subscription } from "./transport.ts";

/** A handler records the work and returns. It must give the same state if an event comes twice or out of order. */
export type EventHandlers = { [Name in Topic]?: (event: EventOf<Name>) => Promise<void> };

const BEFORE_PARKING = { attempts: 3, firstMs: 50, longestMs: 500 };
const FREQUENT_TOPICS = ["calls.requested", "calls.answered", "evaluation.progressed"];

export interface DeliveryOptions {
  service: string;
  handlers: EventHandlers;
  database: Database;
  log: Log;
  instruments: Instruments;
  stopping: AbortSignal;
  onHandled(): void;
}

/** Retries during an outage, but parks an event that its handler cannot process, so that later events proceed. */
export function subscribe(options: DeliveryOptions): Subscription {
  const { service, handlers, database, log, instruments, stopping, onHandled } = options;

  async function handle<Name extends Topic>(topic: Name, payload: Uint8Array): Promise<void> {
    await handlers[topic]?.(unseal(topic, payload));
  }

  /** An event about a deleted resource is handled as its deletion. This also undoes a handler that raced with it. */
  async function handleUnlessDeleted(envelope: Envelope): Promise<void> {
    const subject = isDeletion(envelope) ? undefined : subjectOf(envelope);
    let deletion = await findDeletion(database, subject);
    if (!deletion) {
      await handle(envelope.topic as Topic, envelope.payload);
      deletion = await findDeletion(database, subject);
    }
    if (deletion) await handle(deletion.topic as Topic, deletion.payload);
  }

  async function handleOrPark(envelope: Envelope): Promise<"handled" | "parked"> {
    const { topic, evaluation } = envelope;
    const isOwnFault = (error: unknown): boolean => !isOutage(error) && !stopping.aborted;
    try {
      await retry(() => handleUnlessDeleted(envelope), { ...BEFORE_PARKING, shouldRetry: isOwnFault });
    } catch (error) {
      if (!isOwnFault(error)) throw error;
      log.error({ err: error, topic, evaluation }, "parked an event");
      await park(database, service, envelope, messageOf(error));
      return "parked";
    }
    log[FREQUENT_TOPICS.includes(topic) ? "debug" : "info"]({ topic, evaluation }, "handled an event");
    onHandled();
    return "handled";
  }

  return {
    service,
    topics: Object.keys(handlers) as Topic[],
    async deliver(envelope, keepAlive) {
      const started = performance.now();
      const result = await retryOutages(() => handleOrPark(envelope), stopping, keepAlive);
      instruments.observeEvent(service, envelope.topic, result, (performance.now() - started) / 1000);
    },
  };
}
