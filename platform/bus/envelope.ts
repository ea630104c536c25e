import { decode, encode } from "../../protos/codec.ts";
import { type EventOf, TOPICS, type Topic } from "../../protos/topics.ts";

/** An event as it is stored and sent. */
export interface Envelope {
  topic: string;
  /** The evaluation that it is about, for logs and for finding what holds an evaluation up. */
  evaluation: string | null;
  payload: Uint8Array;
}

export function seal<Name extends Topic>(topic: Name, event: EventOf<Name>): Envelope {
  const evaluation = "evaluation" in event ? event.evaluation.id : null;
  return { topic, evaluation, payload: encode(TOPICS[topic], event) };
}

export function unseal<Name extends Topic>(topic: Name, payload: Uint8Array): EventOf<Name> {
  return decode(TOPICS[topic], payload);
}
