import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import { isBudgetRun } from "../../core/protocols/budget/choose-grid.ts";
import { drawsCurve } from "../../core/protocols/position/conditions.ts";
import { RERUN_ITEMS } from "../../core/studies/audit/rerun.ts";
import type { Evaluation } from "../../protos/types.ts";
import { AuditSections, type ContactSheet } from "../../views/studies/audit/sections.tsx";
import { call, fetchFile, listAll, newIdempotencyKey } from "../api.ts";
import { save } from "../downloads.ts";
import { pollingMs, useAction, useLoad } from "../loading.ts";
import { type Query, setQuery } from "../location.ts";
import { describeSettings, isUnderWay } from "../parts/evaluation-table.tsx";
import { ActionButton, type Option, Select } from "../parts/forms.tsx";
import { shortId } from "../parts/labels.tsx";
import { Picture } from "../parts/picture.tsx";
import { ProgressSummary } from "../parts/progress.tsx";
import { CalibrationNotice, Failure, Loaded, Warnings } from "../parts/states.tsx";

export function canAudit({ reportReady, settings }: Evaluation): boolean {
  return reportReady && (isBudgetRun(settings) || drawsCurve(settings));
}

export function AuditTab({ evaluation, query }: { evaluation: Evaluation; query: Query }): VNode {
  const { id, model, revision } = evaluation;
  const hasBudgets = isBudgetRun(evaluation.settings);
  const runs = useLoad(
    async (options) => {
      const all = await listAll("listEvaluations", { model }, (page) => page.evaluations, options);
      return all.filter((other) => other.id !== id && isBudgetRun(other.settings));
    },
    [id, query.against],
    (others) => pollingMs(others.some(isUnderWay)),
  ).value;
  const awaited = runs?.find((other) => other.id === query.against && isUnderWay(other));
  const against = awaited ? undefined : query.against;
  const isKnown = runs !== undefined || !query.against;
  const audit = useLoad(
    async (options) => (isKnown ? call("getAudit", { id, against }, options) : undefined),
    [id, revision, against, isKnown],
  );
  const action = useAction();
  const Sheet: ContactSheet = useCallback(
    ({ trial, alt }) => <Picture key={trial} alt={alt} fetch={() => fetchFile("getContactSheet", { id, trial })} />,
    [id],
  );

  async function rerun(): Promise<void> {
    if (!confirm(`Ask up to ${RERUN_ITEMS} items again, under every budget? No stored reply is used.`)) return;
    const started = await call("rerunEvaluation", { id }, { idempotencyKey: newIdempotencyKey() });
    setQuery({ against: started.id });
  }
  const name = `${model} ${evaluation.checkpoint} ${id} r${revision} audit`;
  const optionOf = (other: Evaluation): Option => [
    other.id,
    `${other.checkpoint} · ${other.settings.replicate ? "rerun · " : ""}${describeSettings(other.settings)} · ${shortId(other.id)}`,
  ];
  return (
    <>
      <div class="filters toolbar">
        {hasBudgets && (
          <Select
            label="Replication"
            options={[["", "None"], ...(runs ?? []).map(optionOf)]}
            value={query.against}
            onChange={(chosen) => setQuery({ against: chosen })}
          />
        )}
        <div class="actions">
          {hasBudgets && <ActionButton needs="rerunEvaluation" action={action} label="Rerun a sample" work={rerun} />}
          <ActionButton
            action={action}
            label="↓ Audit"
            work={async () => save(await fetchFile("renderAudit", { id, against }), name, "html")}
          />
          {hasBudgets && (
            <ActionButton
              action={action}
              label="↓ Cases"
              work={async () => save(await fetchFile("exportCases", { id }), name, "csv")}
            />
          )}
        </div>
      </div>
      <Failure error={action.error} />
      {awaited && (
        <section>
          <ProgressSummary of={awaited} />
        </section>
      )}
      <Loaded load={audit}>
        {(value) =>
          value && (
            <>
              {value.provenance.calibration && <CalibrationNotice />}
              <Warnings warnings={value.warnings} />
              <AuditSections audit={value} ContactSheet={Sheet} />
            </>
          )
        }
      </Loaded>
    </>
  );
}
