import * as z from "zod";
import { LEAST_TO_SHUFFLE } from "../../evaluation/frame-order.ts";
import { MOST_FRAMES } from "../budget/grid.ts";
import { BUDGET_FIELDS } from "../budget/settings.ts";
import type { SettingsWith } from "../common/settings.ts";

export const ABLATION_FIELDS = {
  ablationFrames: z
    .int32()
    .min(LEAST_TO_SHUFFLE, `must be ${LEAST_TO_SHUFFLE} or more, since fewer frames cannot be shuffled`)
    .max(MOST_FRAMES)
    .default(16),
  source: BUDGET_FIELDS.source,
};

export type AblationSettings = SettingsWith<"ablation", typeof ABLATION_FIELDS>;
