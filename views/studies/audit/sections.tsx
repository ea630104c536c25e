import type { ComponentType, VNode } from "preact";
import { optionLetter } from "../../../core/evaluation/item.ts";
import type { Audit, AuditCase, LossAudit } from "../../../protos/types.ts";
import { Note, PlainTable, Section } from "../../html/parts.tsx";
import { describeLoss, factorView, LOSSES_NOTE } from "./losses.ts";
import {
  callsForRerun,
  caseFacts,
  describeCurve,
  describeReplication,
  describeRisk,
  describeSelectors,
  describeTrial,
} from "./presentation.ts";
import { replicationTables, riskTable, selectorTables, signatureTable } from "./text-tables.ts";

/** Shows the JPEG that GetContactSheet gives for a trial. */
export type ContactSheet = ComponentType<{ trial: string; alt: string }>;

const NOTES = {
  replication: "κ is the agreement beyond what each label's frequency gives by chance: 1 is complete, and 0 is none.",
  risk:
    "Confused and Others are means. Cliff's δ runs from −1 to 1. q comes from permuting whole videos, after " +
    "Benjamini–Hochberg, and partial q holds the other features fixed; it is blank where they determine this one. " +
    "Odds are for one standard deviation, in a logistic model of all the features. None of this shows a cause.",
  selectors:
    "Each item is scored by a selector that never saw its video. Cost includes the replies that it reads. A probing " +
    "selector's gain is over the vote, where that beats the best fixed budget. Importance " +
    "is the points lost when a group is shuffled, and ablation those lost when the selector is trained without it.",
  cases: "Drawn by seed from the items that fit each rule, one for a video at most. Frames run in rows, as text does.",
};

export function AuditSections({ audit, ContactSheet }: { audit: Audit; ContactSheet?: ContactSheet }): VNode {
  return audit.losses ? (
    <LossSections losses={audit.losses} />
  ) : (
    <BudgetSections audit={audit} ContactSheet={ContactSheet} />
  );
}

function LossSections({ losses }: { losses: LossAudit }): VNode {
  return (
    <>
      <Section title="The loss" caption={LOSSES_NOTE}>
        <p>{describeLoss(losses)}</p>
      </Section>
      {losses.factors.map(factorView).map(({ title, finding, table }) => (
        <Section title={title}>
          <p>{finding}</p>
          <PlainTable table={{ ...table, title }} />
        </Section>
      ))}
    </>
  );
}

function BudgetSections({ audit, ContactSheet }: { audit: Audit; ContactSheet?: ContactSheet }): VNode {
  const { provenance, curve, replication, risk, selectors, cases } = audit;
  return (
    <>
      <Section title="Does the curve fall?" class={callsForRerun(audit) ? "summary biased" : undefined}>
        <Sentences of={describeCurve(curve)} />
        {curve.falls.length > 0 && provenance.evaluation && !replication && (
          <p>
            To ask a sample of the items afresh: <code>framegauge audit {provenance.evaluation} --rerun</code>
          </p>
        )}
      </Section>
      {replication && (
        <Section title="Replication">
          <Sentences of={describeReplication(replication)} />
          {replicationTables(replication).map((table) => (
            <PlainTable table={table} />
          ))}
          <Note>{NOTES.replication}</Note>
        </Section>
      )}
      <Section title="Risk factors for confusion">
        <Sentences of={describeRisk(risk)} />
        <PlainTable table={riskTable(risk)} />
        {!risk.whyNot && <Note>{NOTES.risk}</Note>}
      </Section>
      <Section title="A budget for each item">
        <Sentences of={describeSelectors(selectors)} />
        {selectorTables(selectors).map((table) => (
          <PlainTable table={table} />
        ))}
        {!selectors.whyNot && <Note>{NOTES.selectors}</Note>}
      </Section>
      <Section title="Cases" caption={NOTES.cases}>
        <PlainTable table={signatureTable(cases)} />
        {cases.cases.map((own) => (
          <Case key={own.item} of={own} ContactSheet={ContactSheet} />
        ))}
      </Section>
    </>
  );
}

function Sentences({ of }: { of: string[] }): VNode[] {
  return of.map((sentence) => <p>{sentence}</p>);
}

function Case({ of, ContactSheet }: { of: AuditCase; ContactSheet: ContactSheet | undefined }): VNode {
  return (
    <article class="case">
      <p class="kicker">{of.signature}</p>
      <h3>{of.question ?? of.item}</h3>
      <p>{of.options.map((option, index) => `${optionLetter(index)}. ${option}`).join(" · ")}</p>
      <Note>{caseFacts(of)}</Note>
      <div class="sheets">
        {of.trials.map((own) => (
          <figure key={own.trial}>
            <figcaption>{describeTrial(own)}</figcaption>
            {ContactSheet && own.frames > 0 && (
              <ContactSheet trial={own.trial} alt={`The frames of ${own.condition}`} />
            )}
          </figure>
        ))}
      </div>
    </article>
  );
}
