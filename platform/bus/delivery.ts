import { messageOf } from "../../core/base/errors.ts";
import type { EventOf, Topic } from "../../protos/topics.ts";
import { isOutage, outlastOutage } from "../base/outages.ts";
import { backoffMs, pause } from "../base/waiting.ts";
import type { Database } from "../database/database.ts";
import type { Log } from "../observability/log.ts";
import type { Instruments } from "../observability/metrics.ts";
import { findDeletion, isDeletion, subjectOf } from "./deleted.ts";
import { type Envelope, unseal } from "./envelope.ts";
import { park } from "./parked.ts";
import type { Subscription } from "./transport.ts";

/** A handler records the work and returns. It must give the same state if an event comes twice or out of order. */
export type EventHandlers = { [Name in Topic]?: (event: EventOf<Name>) => Promise<void> };

const ATTEMPTS_BEFORE_PARKING = 3;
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

/** Waits out an outage, but parks an event that its handler cannot take, so that the events behind it proceed. */
export function subscribe(options: DeliveryOptions): Subscription {
  const { service, handlers, database, log, instruments, stopping, onHandled } = options;

  async function handle<Name extends Topic>(topic: Name, payload: Uint8Array): Promise<void> {
    await handlers[topic]?.(unseal(topic, payload));
  }

  /** An event about a deleted thing is handled as its deletion, which also undoes a handler that raced with that. */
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
    for (let attempt = 1; ; attempt++) {
      try {
        await handleUnlessDeleted(envelope);
        log[FREQUENT_TOPICS.includes(topic) ? "debug" : "info"]({ topic, evaluation }, "handled an event");
        onHandled();
        return "handled";
      } catch (error) {
        if (isOutage(error) || stopping.aborted) throw error;
        if (attempt < ATTEMPTS_BEFORE_PARKING) {
          await pause(backoffMs(attempt, 50, 500));
          continue;
        }
        log.error({ err: error, topic, evaluation }, "parked an event");
        await park(database, service, envelope, messageOf(error));
        return "parked";
      }
    }
  }

  return {
    service,
    topics: Object.keys(handlers) as Topic[],
    async deliver(envelope, keepAlive) {
      const started = performance.now();
      const result = await outlastOutage(() => handleOrPark(envelope), stopping, keepAlive);
      instruments.observeEvent(service, envelope.topic, result, (performance.now() - started) / 1000);
    },
  };
}
