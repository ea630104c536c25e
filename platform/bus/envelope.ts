import { decode, encode } from "../../protos/codec.ts";
import { type EventOf, TOPICS, type Topic } from "../../protos/topics.ts";

/** An event as it is stored and sent. */
export interface Envelope {
  topic: string;
  /** The evaluation that the event is about, for logs and for finding an evaluation's blockers. */
  evaluation: string | null;
  payload: Uint8Array;
}

/** Kafka's limit, enforced in both modes: an event that could never be sent must not be committed. */
export const LARGEST_EVENT_BYTES = 1_000_000;

export function seal<Name extends Topic>(topic: Name, event: EventOf<Name>): Envelope {
  const evaluation = "evaluation" in event ? event.evaluation.id : null;
  const payload = encode(TOPICS[topic], event);
  if (payload.length > LARGEST_EVENT_BYTES)
    throw new RangeError(`A ${topic} event of ${payload.length} bytes is too large`);
  return { topic, evaluation, payload };
}

export function unseal<Name extends Topic>(topic: Name, payload: Uint8Array): EventOf<Name> {
  return decode(TOPICS[topic], payload);
}
