import type { ContextSize, EffectiveContext, LengthResult } from "../../../protos/types.ts";
import { intervalAround } from "../../statistics/interval.ts";
import { jackknife } from "../../statistics/jackknife.ts";
import { mean } from "../../statistics/summary.ts";
import { ALONE } from "../position/conditions.ts";
import { lengthConditions } from "./conditions.ts";
import { boundLengths, lengthsIn } from "./length-bounds.ts";
import { type Evidence, tableOf, trialAt } from "./rows.ts";

export function effectiveContextOf(evidence: Evidence): EffectiveContext {
  const { rows, settings, isBinary } = evidence;
  const conditions = [ALONE, ...lengthConditions(settings.lengths)];
  const table = tableOf(rows, () => conditions.map((condition) => [condition]));
  const lengths = lengthsIn(conditions);
  const { atLeast, under } = boundLengths(table, lengths, isBinary);
  const estimate = jackknife(table);
  return {
    atLeast: sizeOf(atLeast, evidence),
    under: under ? sizeOf(under, evidence) : undefined,
    lengths: lengths.flatMap(({ segments, accuracy, alone }): LengthResult[] => {
      const found = estimate((means) => (100 * accuracy(means)) / alone(means));
      if (!found) return [];
      const interval = intervalAround(found, { ceiling: Infinity });
      return [{ size: sizeOf(segments, evidence), relativeScore: found.value, interval }];
    }),
  };
}

function sizeOf(segments: number, { rows, settings }: Evidence): ContextSize {
  const { framesPerClip, probeFrames = framesPerClip, tokensPerFrame } = settings;
  const conditions = segments === 1 ? [ALONE] : lengthConditions([segments]);
  const counts = rows.flatMap((row) => conditions.flatMap((condition) => trialAt(row, condition).promptTokens ?? []));
  // Only the contexts with passages have this setting.
  const hasText = tokensPerFrame !== undefined && segments > 1;
  return {
    segments,
    frames: hasText ? undefined : probeFrames + (segments - 1) * framesPerClip,
    tokens: counts.length > 0 ? Math.round(mean(counts)) : undefined,
  };
}
