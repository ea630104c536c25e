import { FramegaugeError } from "../../core/base/errors.ts";
import type { Environment } from "./config.ts";

/** A caller chooses both the variable and its destination, so the operator lists the pairs allowed for each team. */
export type MayUse = (team: string, variable: string, url?: URL) => boolean;

/** The value behind a reference, for use with these URLs. A refusal names the variable, and never what it holds. */
export type ReadSecret = (team: string, variable: string, urls: URL[]) => string;

export function secretReader(
  environment: Environment,
  mayUse: MayUse,
  { service, reason }: { service: string; reason: string },
): ReadSecret {
  const unusable = (message: string): Error => new FramegaugeError("invalid", reason, message);
  return (team, variable, urls) => {
    if (!mayUse(team, variable)) {
      throw unusable(`the server's operator has not listed ${team}:${variable} in FRAMEGAUGE_SECRETS`);
    }
    if (!urls.every((url) => mayUse(team, variable, url))) {
      throw unusable(`FRAMEGAUGE_SECRETS lets ${team} use ${variable} only with other hosts`);
    }
    const value = environment[variable]?.trim();
    if (!value) throw unusable(`the variable ${variable} is not set where ${service} runs`);
    if (!/^[\x20-\x7e]+$/.test(value)) throw unusable(`${variable} holds characters that no HTTP header can`);
    return value;
  };
}
