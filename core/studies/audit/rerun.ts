import type { Settings } from "../../../protos/types.ts";

export const RERUN_ITEMS = 200;

/**
 * The settings that ask some of an evaluation's own items again. A smaller sample, or fewer clips, is a prefix of the
 * same seeded draw, so it holds no item that the evaluation lacks. Audits do not use the repeat control.
 */
export function rerunSettings(settings: Settings, asked: { items: number; clips: number }, wanted: number): Settings {
  const { repeatControl: _repeatControl, replicate: _replicate, ...same } = settings;
  if (wanted >= asked.items) return same;
  if (same.limitClips === undefined) return { ...same, sampleItems: wanted };
  return { ...same, limitClips: Math.ceil((asked.clips * wanted) / asked.items) };
}
