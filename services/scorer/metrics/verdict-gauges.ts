import { UNANSWERED } from "../../../core/protocols/common/score-table.ts";
import type { Change, Changes, Comparison, GateVerdict, Judgement, Reference } from "../../../protos/types.ts";
import { bounds, type Labels, ratio, type Sample, type ScoreGauge } from "./score-gauges.ts";

/** A suite entry's part of a verdict. */
export interface Judged {
  checkpoint: string;
  step: number | null;
  decideTime: Date;
  judgements: Judgement[];
  /** With the baseline, where there was one. */
  comparison: Comparison | null;
}

const REFERENCES: Reference[] = ["baseline", "parent", "best", "bounds"];
const RESULTS: GateVerdict[] = ["pass", "inconclusive", "fail"];

function judgementOf({ judgements }: Judged, wanted: Reference): Judgement | undefined {
  return judgements.find(({ reference }) => reference === wanted);
}

function changeGauges(
  name: string,
  figure: string,
  select: (changes: Changes) => [Labels, Change | undefined][],
  { labels = [], scale = ratio }: { labels?: string[]; scale?: typeof ratio } = {},
): ScoreGauge<Judged>[] {
  const each =
    (samples: (own: Labels, change: Change | undefined) => Sample[]) =>
    ({ comparison }: Judged): Sample[] =>
      comparison?.overall ? select(comparison.overall).flatMap(([own, change]) => samples(own, change)) : [];
  return [
    {
      name: `framegauge_${name}_change_ratio`,
      help: `${figure} of the latest judged checkpoint minus the baseline's.`,
      labels,
      samples: each((own, change) => [[own, scale(change?.difference)]]),
    },
    {
      name: `framegauge_${name}_change_bound_ratio`,
      help: `${figure}: the 95% interval of its change.`,
      labels: [...labels, "bound"],
      samples: each((own, change) => bounds(change?.interval, own, scale)),
    },
  ];
}

export const VERDICT_GAUGES: ScoreGauge<Judged>[] = [
  {
    name: "framegauge_gate_result",
    help: "1 for the gate's result against a reference, and 0 for the others. All are 0 without that reference.",
    labels: ["reference", "result"],
    // Every series is always there, so that an alert ends on a 0 and never on a gap.
    samples: (judged) =>
      REFERENCES.flatMap((reference) =>
        RESULTS.map(
          (result): Sample => [{ reference, result }, judgementOf(judged, reference)?.result === result ? 1 : 0],
        ),
      ),
  },
  {
    name: "framegauge_bias_grew",
    help: "1 when RS, the shape of the curve or confusion has clearly worsened against a reference, and else 0.",
    labels: ["reference"],
    samples: (judged) =>
      REFERENCES.filter((reference) => reference !== "bounds").map(
        (reference): Sample => [{ reference }, judgementOf(judged, reference)?.biasGrew ? 1 : 0],
      ),
  },
  {
    name: "framegauge_verdict_info",
    help: "Names the latest judged checkpoint, and those that it was held against.",
    labels: ["checkpoint", "baseline", "parent"],
    samples: (judged) => {
      const nameOf = (reference: Reference): string => judgementOf(judged, reference)?.against?.checkpoint ?? "";
      return [[{ checkpoint: judged.checkpoint, baseline: nameOf("baseline"), parent: nameOf("parent") }, 1]];
    },
  },
  {
    name: "framegauge_verdict_step",
    help: "The training step of the latest judged checkpoint.",
    samples: ({ step }) => [[{}, step ?? undefined]],
  },
  {
    name: "framegauge_verdict_timestamp_seconds",
    help: "When that checkpoint was judged.",
    samples: ({ decideTime }) => [[{}, decideTime.getTime() / 1000]],
  },
  ...changeGauges("position_mean", "P_mean", ({ pMean }) => [[{}, pMean]]),
  ...changeGauges("alone_accuracy", "S_meta", ({ sMeta }) => [[{}, sMeta]]),
  ...changeGauges("middle_dip", "The middle dip", ({ middleDip }) => [[{}, middleDip]]),
  ...changeGauges("tilt", "The tilt", ({ tilt }) => [[{}, tilt]]),
  ...changeGauges("corrected_variance", "Corrected P_var", ({ correctedPVar }) => [[{}, correctedPVar]], {
    scale: (pVar) => ratio(ratio(pVar)),
  }),
  ...changeGauges(
    "relative_score",
    "RS",
    ({ byPosition }) => byPosition.map(({ position, relativeScore }) => [{ position }, relativeScore]),
    { labels: ["position"] },
  ),
  ...changeGauges("mean_accuracy", "The mean accuracy", ({ meanAccuracy }) => [[{}, meanAccuracy]]),
  ...changeGauges(
    "condition_accuracy",
    "The accuracy under one budget",
    ({ budget }) => budget?.byCondition.map(({ condition, accuracy }) => [{ condition }, accuracy]) ?? [],
    { labels: ["condition"] },
  ),
  ...changeGauges(
    "outcome",
    "The share of replies without an answer",
    (changes) => UNANSWERED.map((outcome) => [{ outcome }, changes[outcome]]),
    { labels: ["outcome"] },
  ),
  ...changeGauges("oracle", "The oracle", ({ budget }) => [[{}, budget?.oracle]]),
  ...changeGauges("confusion", "The confusion", ({ budget }) => [[{}, budget?.confusion]]),
  ...changeGauges("text_overwrite", "The text overwrite", ({ budget }) => [[{}, budget?.textOverwrite]]),
  ...changeGauges("regression_rate", "The regression rate", ({ budget }) => [[{}, budget?.regressionRate]]),
  // Without their bounds, since they have no interval.
  ...changeGauges("best_fixed", "The best fixed accuracy", ({ budget }) => [[{}, budget?.bestFixed]]).slice(0, 1),
  ...changeGauges("headroom", "The headroom", ({ budget }) => [[{}, budget?.headroom]]).slice(0, 1),
];
