import type { Choices, Remedy, RemedyResult } from "../../../protos/types.ts";
import { lowerBoundOf } from "../../statistics/bounds.ts";
import { intervalAround } from "../../statistics/interval.ts";
import { SIGNED } from "../../statistics/pooled.ts";
import { type Evidence, estimatorOf } from "./rows.ts";
import { conditionsOf, measuredPositions } from "./stages.ts";

const ALPHA = 0.05;

const FLAGS: Record<Remedy, string[]> = {
  numbered: ["--number-segments"],
  repeated: ["--repeat-question"],
  both: ["--number-segments", "--repeat-question"],
};

/** Its gain on the first half is never reported, since it was chosen for that gain. */
export function measureRemedy(
  { rows, settings, isBinary }: Evidence,
  { remedy, remedies }: Choices,
): RemedyResult | undefined {
  if (!remedy) return undefined;
  const second = rows.filter(({ half }) => half === "second");
  const gain = estimatorOf(second, (row) => {
    const positions = measuredPositions(row, settings);
    return [positions.map(String), conditionsOf({ variant: remedy, positions })];
  })(([before = 0, after = 0]) => after - before);
  if (!gain) return undefined;
  const lowerBound = lowerBoundOf(gain, ALPHA, { isBinary, isFixed: false });
  return {
    remedy,
    flags: FLAGS[remedy],
    gain: gain.value,
    interval: intervalAround(gain, SIGNED),
    lowerBound,
    recommended: lowerBound > 0,
    tried: remedies,
  };
}
