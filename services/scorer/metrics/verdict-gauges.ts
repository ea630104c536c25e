import type { GaugeDefinition, Sample } from "../../../core/protocols/common/gauges.ts";
import type { Comparison, GateVerdict, Judgement, Reference } from "../../../protos/types.ts";
import { CHANGE_GAUGES } from "./metric-gauges.ts";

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

export const VERDICT_GAUGES: GaugeDefinition<Judged>[] = [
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
  ...CHANGE_GAUGES.map(
    (gauge): GaugeDefinition<Judged> => ({ ...gauge, samples: ({ comparison }) => gauge.samples(comparison?.overall) }),
  ),
];
