import type { Kysely } from "kysely";
import { FramegaugeError, notFound } from "../../../core/base/errors.ts";
import { unpackSide } from "../../../core/comparison/baseline-results.ts";
import { planComparison, type Side } from "../../../core/comparison/compare.ts";
import { json } from "../../../platform/database/database.ts";
import { readPage } from "../../../platform/database/pages.ts";
import { callInThread } from "../../../platform/jobs/threads.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type {
  Comparison,
  EarlyStop,
  Gate,
  ListComparisonsRequest,
  ListComparisonsResponse,
  NamedComparisonRequest,
  PlannedComparison,
} from "../../../protos/types.ts";
import { readResults } from "../outcomes/results.ts";
import { getReport } from "../reports/reports.ts";
import type { ScorerTables } from "../tables.ts";

type Db = Kysely<ScorerTables>;

export async function createComparison(
  db: Db,
  { id, request, baselineResults, early, chosenAmong }: NamedComparisonRequest,
  { team, signal }: Caller,
): Promise<Comparison> {
  const { baseline, candidate } = request;
  const input = {
    ...request,
    chosenAmong,
    baseline: await readBaseline(db, team, { baseline, baselineResults }),
    candidate: await (early ? readSoFar : readSide)(db, team, candidate),
  };
  const comparison = await callInThread("compare", [input], signal);
  const { gate, candidate: looked } = comparison;
  const mayEnd = gate.verdict === "pass" || (gate.verdict === "fail" && looked.gateLooks !== undefined);
  if (early && !mayEnd) return comparison;
  const flipped = comparison.flips?.listed.splice(0) ?? [];
  await db
    .insertInto("comparisons")
    .values({ team, id, baseline, candidate, comparison: json(comparison), flipped: json(flipped) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return getComparison(db, team, id);
}

export async function checkComparison(db: Db, team: string, { terms, ...candidate }: PlannedComparison): Promise<Gate> {
  return { rules: planComparison(await readBaseline(db, team, terms), candidate, terms).rules };
}

export async function getComparison(db: Db, team: string, id: string): Promise<Comparison> {
  const row = await db
    .selectFrom("comparisons")
    .selectAll()
    .where((stored) => stored.and({ team, id }))
    .executeTakeFirst();
  if (!row) throw notFound("comparison", id);
  const { flips } = row.comparison;
  return { ...toComparison(row), flips: flips && { ...flips, listed: row.flipped } };
}

export async function listComparisons(
  db: Db,
  team: string,
  request: ListComparisonsRequest,
): Promise<ListComparisonsResponse> {
  const { baseline, candidate } = request;
  const query = db
    .selectFrom("comparisons")
    .select(["id", "sequence", "comparison", "createTime"])
    .where((stored) => stored.and({ team, baseline, candidate }));
  const { rows, nextPageToken } = await readPage(query, request, "desc");
  return { comparisons: rows.map(toComparison), nextPageToken };
}

function toComparison(row: { id: string; comparison: Comparison; createTime: Date }): Comparison {
  return { ...row.comparison, id: row.id, createTime: row.createTime.toISOString() };
}

async function readBaseline(db: Db, team: string, { baseline, baselineResults }: EarlyStop): Promise<Side | undefined> {
  if (baselineResults) return unpackSide(baselineResults);
  return baseline === undefined ? undefined : readSide(db, team, baseline);
}

/** A running evaluation, as its report would show it if it were stopped now. */
async function readSoFar(db: Db, team: string, id: string): Promise<Side> {
  const row = await db
    .selectFrom("evaluations")
    .select("scoringState")
    .where((evaluation) => evaluation.and({ team, id }))
    .executeTakeFirst();
  const { request, revision, calibration, server, preflight } = row?.scoringState ?? {};
  if (!request) throw new FramegaugeError("unavailable", "REPORT_NOT_READY", `The scorer has not yet received ${id}.`);
  const provenance = {
    ...request.provenance,
    revision,
    calibration: calibration === true,
    server,
    preflight,
    stopped: true,
    passedEarly: request.provenance.passLooks === undefined ? undefined : true,
  };
  return { provenance, results: (await readResults(db, id)).results };
}

/** Only the latest revision's trials are kept, so the revision is read again after them. */
export async function readSide(db: Db, team: string, id: string): Promise<Side> {
  const { provenance } = await getReport(db, team, { id });
  const { results } = await readResults(db, id);
  const { scoringState } = await db
    .selectFrom("evaluations")
    .select("scoringState")
    .where("id", "=", id)
    .executeTakeFirstOrThrow();
  if (scoringState.revision === provenance.revision) return { provenance, results };
  throw new FramegaugeError(
    "precondition",
    "REPORT_NOT_READY",
    `${id} is being retried. Compare it once it has ended.`,
  );
}
