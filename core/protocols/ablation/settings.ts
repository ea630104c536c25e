import { z } from "zod";
import { MOST_FRAMES } from "../budget/grid.ts";
import { BUDGET_FIELDS } from "../budget/settings.ts";
import type { SettingsWith } from "../common/settings.ts";

/** Two frames have only the true order and its reverse. */
export const LEAST_FRAMES = 3;

export const ABLATION_FIELDS = {
  ablationFrames: z
    .int32()
    .min(LEAST_FRAMES, `must be ${LEAST_FRAMES} or more, since fewer frames cannot be shuffled`)
    .max(MOST_FRAMES)
    .default(16),
  source: BUDGET_FIELDS.source,
};

export type AblationSettings = SettingsWith<"ablation", typeof ABLATION_FIELDS>;
