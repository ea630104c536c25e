import type { Topic } from "../../protos/topics.ts";
import type { Subscription, Transport } from "./transport.ts";

/** Hands each event straight to its handlers. It stays in the outbox until they have all committed. */
export function inProcessTransport(): Transport {
  let subscriptions: Subscription[] = [];
  return {
    async start(given) {
      subscriptions = given;
    },
    async send(envelopes) {
      for (const envelope of envelopes) {
        for (const { topics, deliver } of subscriptions) {
          if (topics.includes(envelope.topic as Topic)) await deliver(envelope);
        }
      }
    },
    check: async () => undefined,
    // A sent event has already been handled, so all waiting events are in the outbox.
    lag: async () =>
      subscriptions.flatMap(({ service, topics }) => topics.map((topic) => ({ service, topic, events: 0 }))),
    close: async () => undefined,
  };
}
