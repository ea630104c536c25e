import type { AcceptableFault } from "../../../core/evaluation/serving/serving.ts";
import type { CheckName, Preflight, PreflightCheck } from "../../../protos/types.ts";
import type { Subject, Unanswered } from "./subject.ts";

const CHECK_NAMES: CheckName[] = [
  "model",
  "settings",
  "images",
  "freshness",
  "repeat",
  "order",
  "times",
  "frames",
  "fit",
];

const TO_FIX = "To fix it";
const ACCEPTED = "This fault was accepted, so the results are those of the server as it is.";

export function passed(name: CheckName, found: string): PreflightCheck {
  return { name, result: "passed", found };
}

/** Nothing was learnt, and either that does not matter or another check has said why. */
export function skipped(name: CheckName, found: string): PreflightCheck {
  return { name, result: "skipped", found };
}

/** The message goes into the report, so it quotes no reply: replies may differ from one run to the next. */
export function warning(name: CheckName, reason: string, found: string): PreflightCheck {
  return { name, result: "warning", reason, found };
}

export function fault(name: CheckName, reason: string, found: string): PreflightCheck {
  return { name, result: "fault", reason, found };
}

/** A fault with which the server still answers. The user may accept it, and it is then a warning. */
export function acceptableFault(
  { acceptedFaults }: Pick<Subject, "acceptedFaults">,
  name: CheckName,
  reason: AcceptableFault,
  found: string,
  remedy: string,
): PreflightCheck {
  if (acceptedFaults?.includes(reason)) return warning(name, reason, `${found} ${ACCEPTED}`);
  return fault(name, reason, `${found} ${toFix(remedy)} To measure the server as it is, add --accept-fault ${reason}.`);
}

export function hasAccepted({ warnings }: Preflight, fault: AcceptableFault): boolean {
  return warnings.some(({ reason, message }) => reason === fault && message.endsWith(ACCEPTED));
}

/** A refusal is a definite fault. A failure that may be temporary leaves the check incomplete. */
export function unanswered(name: CheckName, request: string, error: Unanswered, remedy?: string): PreflightCheck {
  const { reason, message } = error.fault;
  if (!error.isRefusal) {
    return warning(name, "PREFLIGHT_UNFINISHED", `Preflight is unfinished: ${request} failed each time (${message}).`);
  }
  const fix = remedy === undefined || message.includes(TO_FIX) ? "" : ` ${toFix(remedy)}`;
  return fault(name, reason, `The server refuses ${request}: ${message.replace(/\.$/, "")}.${fix}`);
}

export function toFix(remedy: string): string {
  return `${TO_FIX}, ${remedy}.`;
}

/** The checks in their order, with the faults and warnings among them. */
export function summarise(checks: PreflightCheck[]): Pick<Preflight, "checks" | "faults" | "warnings"> {
  const ordered = CHECK_NAMES.flatMap((name) => {
    const made = checks.filter((check) => check.name === name);
    return made.length > 0 ? made : skipped(name, "Not checked.");
  });
  const withResult = (wanted: PreflightCheck["result"]): Preflight["faults"] =>
    ordered.filter(({ result }) => result === wanted).map(({ reason = "", found }) => ({ reason, message: found }));
  return { checks: ordered, faults: withResult("fault"), warnings: withResult("warning") };
}
