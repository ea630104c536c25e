import { FramegaugeError } from "../../core/errors.ts";
import { DEFAULT_TEAM } from "../../platform/service.ts";

/** Used for the default team's checkpoints that name no variable of their own. */
export const DEFAULT_KEY_VARIABLE = "FRAMEGAUGE_MODEL_API_KEY";

/** The API key that a checkpoint's `apiKeyEnv` stands for. Only names are ever stored. */
export type Secrets = (team: string, variable: string | undefined) => string | undefined;

/** A caller chooses both the variable and where it is sent, so the operator says which ones each team may name. */
export function environmentSecrets(
  environment: Record<string, string | undefined>,
  mayUse: (team: string, variable: string) => boolean,
): Secrets {
  return (team, variable = team === DEFAULT_TEAM ? DEFAULT_KEY_VARIABLE : undefined) => {
    if (variable === undefined) return undefined;
    const isDefault = team === DEFAULT_TEAM && variable === DEFAULT_KEY_VARIABLE;
    if (!isDefault && !mayUse(team, variable)) {
      throw unusable(`the server's operator has not listed ${team}:${variable} in FRAMEGAUGE_SECRETS`);
    }
    const key = environment[variable]?.trim();
    if (!key && !isDefault) throw unusable(`the variable ${variable} is not set where the gateway runs`);
    if (key && !/^[\x20-\x7e]+$/.test(key)) throw unusable(`${variable} holds characters that no HTTP header can`);
    return key || undefined;
  };
}

function unusable(message: string): FramegaugeError {
  return new FramegaugeError("invalid", "API_KEY_UNUSABLE", message);
}
