import { FramegaugeError, refuseProblems } from "../../core/base/errors.ts";
import { poll } from "../../platform/base/poll.ts";
import { untilAborted } from "../../platform/base/waiting.ts";
import type { CheckEndpointsRequest, Problem } from "../../protos/types.ts";
import type { Connection } from "../connection/connection.ts";
import { say } from "../terminal/messages.ts";

const POLL_MS = 1000;

/** Waits until every endpoint serves the model. A permanent error, such as a wrong key, ends the wait. */
export async function waitForEndpoints(
  { api, signal }: Connection,
  target: CheckEndpointsRequest,
  seconds: number,
): Promise<void> {
  const deadline = AbortSignal.timeout(seconds * 1000);
  let latest: Problem[] = [];
  say(`Waiting up to ${seconds} s for the model server…`);
  for await (const _ of poll(POLL_MS, AbortSignal.any([deadline, signal]))) {
    const check = await untilAborted(api.checkEndpoints(target), deadline).catch((error) => {
      if (!deadline.aborted) throw error;
    });
    if (!check) break;
    if (!check.mayComeUp) {
      refuseProblems("INPUT_INVALID", "the input", check.problems);
      return say("The model server is up.");
    }
    for (const { message } of check.problems) {
      if (!latest.some((known) => known.message === message)) say(`Not yet: ${message}`);
    }
    latest = check.problems;
  }
  throw new FramegaugeError(
    "unavailable",
    "ENDPOINT_NOT_UP",
    `The model server did not come up in ${seconds} s.`,
    latest,
  );
}
