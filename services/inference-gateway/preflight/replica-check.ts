import type { Preflight } from "../../../protos/types.ts";
import { acceptableFault, summarise } from "./results.ts";
import type { Subject } from "./subject.ts";

/** Replicas with other processor settings list the same weights. Only what a frame costs tells them apart. */
export function compareReplicas(preflights: Preflight[], serving: Pick<Subject, "acceptedFaults">): Preflight[] {
  const sound = preflights.filter(({ server, faults }) => server && faults.length === 0);
  const measured = sound.filter(({ tokensPerFrame }) => tokensPerFrame !== undefined);
  const differences = [
    differenceIn(measured, ({ tokensPerFrame = 0 }) => `${Math.round(tokensPerFrame)} tokens a frame`),
    differenceIn(
      sound.filter(({ frameTimes }) => frameTimes),
      ({ frameTimes }) => `${frameTimes} frame times`,
    ),
  ];
  const difference = differences.find((found) => found !== undefined);
  if (!difference) return preflights;
  const found = `The replicas do not show the model the same input: ${difference}.`;
  const check = acceptableFault(serving, "frames", "REPLICAS_DIFFER", found, "start them all with the same flags");
  return preflights.map((one) =>
    sound.includes(one)
      ? { ...one, ...summarise([...one.checks.filter(({ reason }) => reason !== check.reason), check]) }
      : one,
  );
}

function differenceIn(preflights: Preflight[], describe: (preflight: Preflight) => string): string | undefined {
  const kinds = new Map(preflights.toReversed().map((one) => [describe(one), one.endpoint]));
  return kinds.size > 1
    ? [...kinds]
        .map(([kind, endpoint]) => `${kind} at ${endpoint}`)
        .sort()
        .join(", and ")
    : undefined;
}
