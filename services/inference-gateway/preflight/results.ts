import type { CheckName, Preflight, PreflightCheck } from "../../../protos/types.ts";
import type { Unanswered } from "./subject.ts";

const CHECK_NAMES: CheckName[] = ["model", "settings", "images", "freshness", "repeat", "order", "frames", "fit"];

const TO_MEND = "To mend it";

export function passed(name: CheckName, found: string): PreflightCheck {
  return { name, result: "passed", found };
}

/** Nothing was learnt, and either that does not matter or another check has said why. */
export function skipped(name: CheckName, found: string): PreflightCheck {
  return { name, result: "skipped", found };
}

/** Its words go into the report, so they quote no reply: those may differ from one run to the next. */
export function warning(name: CheckName, reason: string, found: string): PreflightCheck {
  return { name, result: "warning", reason, found };
}

export function fault(name: CheckName, reason: string, found: string): PreflightCheck {
  return { name, result: "fault", reason, found };
}

/** A refusal is a sure fault. A failure that might pass leaves the check undone. */
export function unanswered(name: CheckName, request: string, error: Unanswered, remedy?: string): PreflightCheck {
  const { reason, message } = error.fault;
  if (!error.isRefusal) {
    return warning(name, "PREFLIGHT_UNFINISHED", `Preflight is unfinished: ${request} failed each time (${message}).`);
  }
  const mend = remedy === undefined || message.includes(TO_MEND) ? "" : ` ${toMend(remedy)}`;
  return fault(name, reason, `The server refuses ${request}: ${message.replace(/\.$/, "")}.${mend}`);
}

export function toMend(remedy: string): string {
  return `${TO_MEND}, ${remedy}.`;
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
