import { z } from "zod";

export const SCORING_FIELDS = {
  metric: z.enum(["token-f1", "rouge-l", "judge"]).optional(),
};
