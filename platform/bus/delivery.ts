import { messageOf } from "../../core/errors.ts";
import type { EventOf, Topic } from "../../protos/topics.ts";
import { type Database, json } from "../database/database.ts";
import type { Log } from "../log.ts";
import { isOutage, outlastOutage } from "../outages.ts";
import { backoffMs, pause } from "../waiting.ts";
import { type Envelope, unseal } from "./envelope.ts";
import type { Subscription } from "./transport.ts";

/** A handler records the work and returns. It must give the same state if an event comes twice or out of order. */
export type EventHandlers = { [Name in Topic]?: (event: EventOf<Name>) => Promise<void> };

const ATTEMPTS_BEFORE_PARKING = 3;

export interface DeliveryOptions {
  service: string;
  handlers: EventHandlers;
  database: Database;
  log: Log;
  stopping: AbortSignal;
  onHandled(): void;
}

/** Waits out an outage, but parks an event that its handler cannot take, so that the events behind it proceed. */
export function subscribe({ service, handlers, database, log, stopping, onHandled }: DeliveryOptions): Subscription {
  async function handle<Name extends Topic>(topic: Name, payload: Uint8Array): Promise<void> {
    await handlers[topic]?.(unseal(topic, payload));
  }

  async function handleOrPark({ topic, evaluation, payload }: Envelope): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        await handle(topic as Topic, payload);
        log.debug({ topic, evaluation }, "handled an event");
        return onHandled();
      } catch (error) {
        if (isOutage(error) || stopping.aborted) throw error;
        if (attempt < ATTEMPTS_BEFORE_PARKING) {
          await pause(backoffMs(attempt, 50, 500));
          continue;
        }
        log.error({ err: error, topic, evaluation }, "parked an event");
        const parked = { service, topic, evaluation, payload, error: json(messageOf(error)) };
        await database.withSchema("platform").insertInto("parked").values(parked).execute();
        return;
      }
    }
  }

  return {
    service,
    topics: Object.keys(handlers) as Topic[],
    deliver: (envelope, keepAlive) => outlastOutage(() => handleOrPark(envelope), stopping, keepAlive),
  };
}
