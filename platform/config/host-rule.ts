// Which hosts a team may make the server call.
import { FramegaugeError } from "../../core/base/errors.ts";
import type { HostPattern } from "../../core/base/network/host-pattern.ts";

/** Throws unless the team may call the URL. Errors show `source` in place of a URL that is itself a secret. */
export type RequireHost = (team: string, url: URL, source?: string) => void;

/** `variable` is where the operator lists the patterns. */
export function hostRule(patternsOf: (team: string) => HostPattern[], variable: string): RequireHost {
  return (team, url, source) => {
    if (patternsOf(team).some((matches) => matches(url))) return;
    const entry = source ? `the host in ${source} for ${team}` : `${team}:${url.origin}`;
    const message = `the server's operator has not listed ${entry} in ${variable}`;
    throw new FramegaugeError("forbidden", "HOST_NOT_ALLOWED", message);
  };
}
