import { FramegaugeError, messageOf } from "../../core/base/errors.ts";
import type { EvaluationRevision } from "../../protos/types.ts";
import type { Publish } from "../bus/store.ts";

/** Publishes what blocks an evaluation in this service. Without `waitingFor`, clears the blocker. */
export function publishWaiting(
  publish: Publish,
  service: string,
  evaluation: EvaluationRevision,
  waitingFor?: string,
): void {
  publish("evaluation.waiting", { evaluation, service, waitingFor, unixMilliseconds: Date.now() });
}

export function publishFault(
  publish: Publish,
  service: string,
  evaluation: EvaluationRevision,
  error: unknown,
  fatal: boolean,
): void {
  if (fatal) {
    const reason = error instanceof FramegaugeError ? error.reason : "SERVICE_FAULT";
    publish("evaluation.failed", { evaluation, cause: { reason, message: `${service}: ${messageOf(error)}` } });
  } else {
    publishWaiting(publish, service, evaluation, `${service} to get past a fault: ${messageOf(error)}`);
  }
}
