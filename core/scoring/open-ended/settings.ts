// The settings of scoring, and of the other checkpoints that an evaluation calls.
import * as z from "zod";
import type { Problem, RescoreEvaluationRequest, Settings } from "../../../protos/types.ts";
import { CAPTION_PROMPT } from "../../evaluation/two-stage.ts";
import { RUBRIC } from "./judge.ts";

const checkpoint = z.strictObject({ model: z.string().min(1), checkpoint: z.string().min(1) }).optional();
const instructions = z.string().trim().min(1).max(10_000).optional();
const tokens = z.int().min(1).max(131_072).optional();

export const SCORING_FIELDS = {
  metric: z.enum(["token-f1", "rouge-l", "judge"]).optional(),
  judge: checkpoint,
  rubric: instructions,
  judgeMaxTokens: tokens,
  captioner: checkpoint,
  captionPrompt: instructions,
  captionMaxTokens: tokens,
};

/** Texts are stored in full, so that results under two versions of a text never count as the same experiment. */
export function scoringDefaults({ judge, captioner }: Settings): Settings {
  return {
    ...(judge && { metric: "judge", rubric: RUBRIC, judgeMaxTokens: 1024 }),
    ...(captioner && { captionPrompt: CAPTION_PROMPT, captionMaxTokens: 256 }),
  };
}

export function scoringProblems(settings: Settings): Problem[] {
  const { metric, judge, captioner, delivery = "images" } = settings;
  const needing = (what: "judge" | "captioner", fields: (keyof Settings)[]): Problem[] =>
    fields
      .filter((field) => !settings[what] && settings[field] !== undefined)
      .map((field) => ({ field, message: `needs a ${what} (--${what})` }));
  const conflicts = [
    metric === "judge" && !judge && { field: "metric", message: "needs a judge (--judge)" },
    judge && metric && metric !== "judge" && { field: "judge", message: `is not used by the metric ${metric}` },
    captioner &&
      delivery !== "images" && {
        field: "delivery",
        message: "must be images, since a captioner gets one frame at a time",
      },
  ];
  return [
    ...conflicts.flatMap((problem) => problem || []),
    ...needing("judge", ["rubric", "judgeMaxTokens"]),
    ...needing("captioner", ["captionPrompt", "captionMaxTokens"]),
  ];
}

/** What a request leaves out stays as it was, unless the new metric has no use for it. */
export function rescoredSettings(
  before: Settings,
  { id: _id, spendingCap: _cap, ...request }: RescoreEvaluationRequest,
): Settings {
  const { metric: _metric, judge, rubric, judgeMaxTokens, ...experiment } = before;
  const metric = request.metric ?? (request.judge ? "judge" : before.metric);
  const given = Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined));
  return { ...experiment, ...(metric === "judge" && { judge, rubric, judgeMaxTokens }), ...given, metric };
}
