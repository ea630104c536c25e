import type { Generation, Preflight, ServerIdentity, TrialShape } from "../../../protos/types.ts";
import { profileOf } from "./profiles.ts";

export interface Proposal {
  server: ServerIdentity;
  servedModel: string;
  generation: Generation;
  largestTrial: TrialShape;
}

/** What the profile alone shows to be wrong with an evaluation's settings. It makes no call, so it is never skipped. */
export function reviewSettings({ server, generation }: Proposal): Pick<Preflight, "faults" | "warnings"> {
  const message = `${profileOf(server.profile).title} does not take the delivery ${generation.delivery}.`;
  return {
    faults: generation.delivery === "images" ? [] : [{ reason: "DELIVERY_UNSUPPORTED", message }],
    warnings: [],
  };
}
