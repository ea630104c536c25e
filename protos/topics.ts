import type { Messages } from "./types.ts";

/** Each topic, and the message that it carries. */
export const TOPICS = {
  "evaluation.requested": "EvaluationRequested",
  "evaluation.planned": "EvaluationPlanned",
  "evaluation.built": "EvaluationBuilt",
  "evaluation.progressed": "EvaluationProgressed",
  "evaluation.waiting": "EvaluationWaiting",
  "evaluation.capped": "EvaluationCapped",
  "evaluation.paused": "EvaluationPaused",
  "evaluation.continued": "EvaluationContinued",
  "evaluation.failed": "EvaluationFailed",
  "evaluation.stopped": "EvaluationStopped",
  "evaluation.scored": "EvaluationScored",
  "calls.requested": "CallsRequested",
  "calls.answered": "CallsAnswered",
  "trials.failed": "TrialsFailed",
  "judge.passed": "JudgePassed",
  "errands.ended": "ErrandsEnded",
  "verdict.decided": "VerdictDecided",
  "evaluation.deleted": "EvaluationDeleted",
  "checkpoint.deleted": "CheckpointDeleted",
  "checkpoint.moved": "CheckpointMoved",
} as const satisfies Record<string, keyof Messages>;

export type Topic = keyof typeof TOPICS;
export type EventOf<Name extends Topic> = Messages[(typeof TOPICS)[Name]];

/** The size limit of an event's variable part. A Kafka message holds 1 MB, which leaves room for the rest. */
export const EVENT_PAGE_BYTES = 400_000;

/** An upper bound on a value's size in an event, since JSON is never shorter than protobuf. */
export function eventBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
