import * as z from "zod";
import { MAX_BUDGET_FRAMES } from "../../base/limits.ts";
import { LEAST_TO_SHUFFLE } from "../../evaluation/frame-order.ts";
import { BUDGET_FIELDS } from "../budget/settings.ts";
import type { SettingsWith } from "../common/settings.ts";

export const ABLATION_FIELDS = {
  ablationFrames: z
    .int32()
    .min(LEAST_TO_SHUFFLE, `must be ${LEAST_TO_SHUFFLE} or more, since fewer frames cannot be shuffled`)
    .max(MAX_BUDGET_FRAMES)
    .default(16),
  source: BUDGET_FIELDS.source,
};

export type AblationSettings = SettingsWith<"ablation", typeof ABLATION_FIELDS>;
