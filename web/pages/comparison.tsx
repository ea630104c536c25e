import type { VNode } from "preact";
import { counted, subjectOf } from "../../core/base/wording.ts";
import type { Comparison, Flips, GateVerdict, Provenance } from "../../protos/types.ts";
import { comparisonChart } from "../../views/charts/comparison.ts";
import { Figure, Section, Table } from "../../views/html/parts.tsx";
import type { TextTable } from "../../views/model/text-table.ts";
import { changeTables, checksTable } from "../../views/reports/comparison-tables.ts";
import { call } from "../api.ts";
import { useLoad } from "../loading.ts";
import { closeOver, href, openOver, type Query, setQuery } from "../location.ts";
import { Dialog } from "../parts/dialog.tsx";
import { GateSummary, VerdictBadge } from "../parts/labels.tsx";
import { Page } from "../parts/page.tsx";
import { CalibrationNotice, Loaded, Warnings } from "../parts/states.tsx";
import { Answer, Question } from "../trial/answer.tsx";
import { Seen } from "../trial/seen.tsx";
import { describeTrial, NoTrial, useTrial } from "../trial/use-trial.tsx";

const CHECKS_CAPTION =
  "A check fails when its loss is clearly above the tolerance, and passes when it is clearly within it. " +
  "In the default gate, a single position or task passes unless it shows a loss above the tolerance.";
const FLIPS_AT_FIRST = 15;

export function ComparisonPage({ id, query }: { id: string; query: Query }): VNode {
  const load = useLoad((options) => call("getComparison", { id }, options), [id]);
  const { baseline, candidate, items = 0, itemsLeftOut } = load.value ?? {};
  const link = (side: Provenance): VNode => (
    <a href={href(["evaluations", side.evaluation ?? ""])}>{subjectOf(side)}</a>
  );
  const about = candidate && (
    <>
      {link(candidate)} against {baseline ? link(baseline) : "fixed bounds"}, on {counted(items, "item")} of{" "}
      {candidate.dataset}
      {itemsLeftOut ? `, with ${itemsLeftOut} left out` : ""}
    </>
  );
  const title = candidate ? `${candidate.checkpoint} against ${baseline?.checkpoint ?? "fixed bounds"}` : "Comparison";
  return (
    <Page title={title} subject={`${title} ${id}`} trail={[["Comparisons", href(["comparisons"])]]} about={about}>
      <Loaded load={load}>{(comparison) => <Sections comparison={comparison} query={query} />}</Loaded>
    </Page>
  );
}

function Sections({ comparison, query }: { comparison: Comparison; query: Query }): VNode {
  const { baseline, candidate, gate, warnings, overall, flips } = comparison;
  const chart = overall && comparisonChart(overall, candidate.settings?.metric !== undefined);
  const { columns, rows: checks } = checksTable(gate.checks);
  const { item, at } = query;
  return (
    <>
      <GateSummary verdict={gate.verdict} summary={gate.summary} />
      {(baseline?.calibration || candidate.calibration) && <CalibrationNotice />}
      <Warnings title="What keeps the gate from passing" warnings={gate.obstacles} />
      <Warnings warnings={warnings} />
      {chart && (
        <Section title={chart.title}>
          <Figure chart={chart} />
        </Section>
      )}
      <Section title="The gate" caption={CHECKS_CAPTION}>
        <Table
          title="Gate"
          class="words-2"
          columns={columns}
          rows={checks.map(([name, verdict, ...figures]) => ({
            cells: [name, <VerdictBadge verdict={verdict as GateVerdict} />, ...figures],
          }))}
        />
      </Section>
      {flips && <FlippedItems flips={flips} showAll={query.flips === "all"} />}
      {overall && (
        <Section title="Changes" caption="Each is the candidate's figure minus the baseline's, on the same items.">
          {changeTables({ ...comparison, flips: undefined }).map(tableOf)}
        </Section>
      )}
      {item && at && baseline?.evaluation && candidate.evaluation && (
        <FlipDialog baseline={baseline.evaluation} candidate={candidate.evaluation} item={item} at={at} />
      )}
    </>
  );
}

function tableOf({ columns, rows }: TextTable): VNode {
  return <Table title={`Changes: ${columns[0]}`} columns={columns} rows={rows.map((cells) => ({ cells }))} />;
}

function FlippedItems({ flips: { items, lost, gained, listed }, showAll }: { flips: Flips; showAll: boolean }): VNode {
  if (items === 0) return <Section title="Items that flipped" caption="None: both sides have the same outcomes." />;
  const shown = showAll ? listed : listed.slice(0, FLIPS_AT_FIRST);
  const caption =
    `${counted(items, "item")}, with ${counted(lost, "trial")} lost and ${counted(gained, "trial")} gained. ` +
    `${shown.length < items ? `These ${shown.length} lost the most. ` : ""}Choose a condition to see both replies.`;
  const buttons = (item: string, conditions: string[], kind: string): (VNode | string)[] =>
    conditions.flatMap((at) => [
      <button
        type="button"
        class={`small ${kind}`}
        aria-label={`${item}, ${kind} at ${at}`}
        onClick={() => openOver({ item, at })}
      >
        {at}
      </button>,
      " ",
    ]);
  return (
    <Section title="Items that flipped" caption={caption}>
      <Table
        title="Flipped items"
        class="list"
        columns={["Item", "Task", "Lost at", "Gained at"]}
        rows={shown.map(({ item, task, lost, gained }) => ({
          cells: [item, task, buttons(item, lost, "lost"), buttons(item, gained, "gained")],
        }))}
      />
      {shown.length < listed.length && (
        <button type="button" class="small" onClick={() => setQuery({ flips: "all" })}>
          Show {listed.length - shown.length} more
        </button>
      )}
    </Section>
  );
}

function FlipDialog({
  baseline,
  candidate,
  item,
  at,
}: Record<"baseline" | "candidate" | "item" | "at", string>): VNode {
  const before = useTrial(baseline, item, at);
  const after = useTrial(candidate, item, at);
  return (
    <Dialog title={describeTrial(item, at)} onClose={() => closeOver({ item: undefined, at: undefined })}>
      <div class="trial">
        <div>
          {after.value && <Question trial={{ ...after.value, choice: undefined, optionProbabilities: {} }} />}
          <Loaded load={before}>
            {(trial) => (trial ? <Answer trial={trial} title="The baseline's reply" /> : <NoTrial />)}
          </Loaded>
          <Loaded load={after}>
            {(trial) => (trial ? <Answer trial={trial} title="The candidate's reply" /> : <NoTrial />)}
          </Loaded>
        </div>
        {after.value && <Seen manifest={after.value.manifest} title="What the candidate saw" />}
      </div>
    </Dialog>
  );
}
