import type { Topic } from "../../protos/topics.ts";
import type { Envelope } from "./envelope.ts";

export interface Subscription {
  /** One replica of each service gets each event. */
  service: string;
  topics: Topic[];
  /**
   * Resolves once the event is handled or parked; if it rejects, the event must come again. While it waits out an
   * outage it calls `keepAlive`.
   */
  deliver(envelope: Envelope, keepAlive?: () => Promise<void>): Promise<void>;
}

export interface Lag {
  service: string;
  topic: string;
  events: number;
}

/** Carries events from the outbox to services: at least once, and in no promised order. */
export interface Transport {
  start(subscriptions: Subscription[]): Promise<void>;
  /** Resolves once the events can no longer be lost. */
  send(envelopes: Envelope[]): Promise<void>;
  /** Rejects, with the reason, unless events can flow. */
  check(): Promise<void>;
  /** How many events that were sent still wait for the services of this process. */
  lag(): Promise<Lag[]>;
  close(): Promise<void>;
}
