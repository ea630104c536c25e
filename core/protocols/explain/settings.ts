import * as z from "zod";
import { refuseProblems } from "../../base/errors.ts";
import type { SettingsWith } from "../common/settings.ts";
import { normalisePosition, POSITION_FIELDS, type PositionSettings } from "../position/settings.ts";
import { DEFAULT_LENGTHS } from "./conditions.ts";

const MOST_LENGTHS = 10;

export const EXPLAIN_FIELDS = {
  ...POSITION_FIELDS,
  explainItems: z.int32().min(1).default(300),
  lengths: z.array(POSITION_FIELDS.positions.unwrap()).max(MOST_LENGTHS).default([]),
};

export type ExplainSettings = SettingsWith<"explain", typeof EXPLAIN_FIELDS>;

/** The settings of the position run that is explained. */
export function positionSettingsOf({
  explainItems: _items,
  lengths: _lengths,
  ...own
}: ExplainSettings): PositionSettings {
  return { ...own, protocol: "position" };
}

export function normaliseExplain(given: ExplainSettings): ExplainSettings {
  const { explainItems, blind, delivery } = given;
  const lengths = given.lengths.length > 0 ? [...new Set(given.lengths)].sort((a, b) => a - b) : DEFAULT_LENGTHS;
  const labels = "one MP4 cannot carry the labels that an explanation needs. Use images or frame-lists.";
  refuseProblems("SETTINGS_INVALID", "the settings", [
    ...(blind ? [{ field: "blind", message: "shows no video, so it has no loss to explain" }] : []),
    ...(delivery === "mp4" ? [{ field: "delivery", message: labels }] : []),
  ]);
  return { ...normalisePosition(positionSettingsOf(given)), protocol: "explain", explainItems, lengths };
}
