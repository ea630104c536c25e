import type { VNode } from "preact";
import { formatInterval, formatScore } from "../../../core/base/wording.ts";
import { KEPT } from "../../../core/protocols/explain/length-bounds.ts";
import type { ExplainReport } from "../../../protos/types.ts";
import { Figure, PlainTable, type ProtocolPage, Section } from "../../html/parts.tsx";
import { causeChart, lengthChart, lossChart, remedyChart } from "./charts.ts";
import { causeSteps, causeTable, contextSteps, describeRemedy, lengthTable, remedySteps } from "./text-tables.ts";

const CAPTIONS = {
  loss: "The probe is the clip that a question is about. Each half of the clips takes its weak positions from the other half.",
  cause:
    "The weak positions are asked twice more: with the probe's segment named, and then with the other segments grey " +
    "too. A part is a cause when it is clearly more than a fifth of the loss.",
  remedy: "A remedy changes the prompt, and does not know where the probe is.",
  context: `The longest context up to which the model clearly keeps ${KEPT}% of its accuracy alone, with the probe at three depths.`,
};

export const explainPage: ProtocolPage = {
  Sections: ({ report: { explain } }) => (explain ? <ExplainSections report={explain} /> : null),
  chart: ({ explain }) => explain?.effectiveContext && lengthChart(explain.effectiveContext),
};

function ExplainSections({ report }: { report: ExplainReport }): VNode {
  const { loss, causes, remedy, effectiveContext } = report;
  if (!loss || !effectiveContext) return <Section title="There are no figures" />;
  return (
    <>
      <Section title="The loss" caption={CAPTIONS.loss}>
        <Figure chart={lossChart(report)} />
        <p>
          Accuracy alone is {formatScore(loss.points, 1)} points (95%: {formatInterval(loss.interval)}) above that at
          the weak positions: {loss.weakPositions.join(", ")}.
        </p>
      </Section>
      {causes.length > 0 && (
        <Section title="The cause" caption={CAPTIONS.cause}>
          <Figure chart={causeChart(report)} />
          <PlainTable table={{ ...causeTable(report), title: "The cause" }} />
          <Steps of={causeSteps(report)} />
        </Section>
      )}
      {remedy && (
        <Section title="A remedy" caption={CAPTIONS.remedy}>
          <Figure chart={remedyChart(remedy)} />
          <p>{describeRemedy(remedy)}</p>
          <Steps of={remedySteps(report)} />
        </Section>
      )}
      <Section title="Effective context" caption={CAPTIONS.context}>
        <Figure chart={lengthChart(effectiveContext)} />
        <PlainTable table={{ ...lengthTable(effectiveContext), title: "Effective context" }} />
        <Steps of={contextSteps(report)} />
      </Section>
    </>
  );
}

function Steps({ of }: { of: string[] }): VNode[] {
  return of.map((step) => (
    <p>
      <strong>What to do.</strong> {step}
    </p>
  ));
}
