import { type Kysely, sql } from "kysely";
import { at, groupBy, paginate } from "../../../core/base/collections.ts";
import { describeSettings, rankEntrants } from "../../../core/comparison/leaderboard.ts";
import { anyOf } from "../../../platform/database/database.ts";
import { readPage } from "../../../platform/database/pages.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { Board, GetLeaderboardRequest, Leaderboard, Report } from "../../../protos/types.ts";
import type { ApiTables, EvaluationRow } from "../tables.ts";

/** Keeps the scorer's answers well within a gRPC message. */
const REPORTS_AT_ONCE = 50;

export async function getLeaderboard(
  db: Kysely<ApiTables>,
  peers: Peers,
  request: GetLeaderboardRequest,
  caller: Caller,
): Promise<Leaderboard> {
  const named = request.dataset
    ? await peers["context-builder"].getDataset({ id: request.dataset }, caller)
    : undefined;
  const ended = db.selectFrom("evaluations").where((row) => row.and({ team: caller.team, reportReady: true }));
  const firsts = ended
    .where((row) => row.and({ dataset: named?.id }))
    .where(sql<boolean>`settings ->> 'blind' is distinct from 'true'`)
    .$if(request.protocol !== undefined, (query) =>
      query.where(sql<string>`settings ->> 'protocol'`, "=", request.protocol as string),
    )
    .distinctOn("experiment")
    .select(["experiment", "sequence", "settings", "datasetFacts"])
    .orderBy("experiment")
    .orderBy("sequence");
  const page = await readPage(db.selectFrom(firsts.as("firsts")).selectAll(), request, "desc");
  const wanted = page.rows;
  const entrants = await ended
    .where("experiment", "=", anyOf(wanted.map(({ experiment }) => experiment)))
    .distinctOn(["experiment", "model", "checkpoint"])
    .select(["experiment", "model", "checkpoint", "id", "revision"])
    .orderBy("experiment")
    .orderBy("model")
    .orderBy("checkpoint")
    // Prefers a checkpoint's latest complete evaluation, so that a cancelled repeat does not replace it.
    .orderBy(sql`state = 'completed' and outcomes ->> 'failed' = '0'`, "desc")
    .orderBy("sequence", "desc")
    .execute();
  const reports = await reportsOf(peers, entrants, caller);
  const byExperiment = groupBy(
    entrants.map((entrant, index) => ({ ...entrant, report: at(reports, index) })),
    ({ experiment }) => experiment,
  );
  const boards = wanted.map(({ experiment, settings, datasetFacts }): Board => {
    const own = byExperiment.get(experiment) ?? [];
    const rows = rankEntrants(
      own.map(({ id, model, checkpoint, report }) => ({ model, checkpoint, evaluation: id, report })),
    );
    return {
      dataset: datasetFacts.name,
      datasetDigest: datasetFacts.digest,
      settings,
      label: describeSettings(settings),
      ...rows,
    };
  });
  return { boards, nextPageToken: page.nextPageToken };
}

async function reportsOf(
  { scorer }: Peers,
  rows: Pick<EvaluationRow, "id" | "revision">[],
  caller: Caller,
): Promise<Report[]> {
  const found: Report[] = [];
  for (const page of paginate(rows, REPORTS_AT_ONCE)) {
    const { reports } = await scorer.getFigures({ evaluations: page.map(({ id }) => id), comparisons: [] }, caller);
    for (const { id, revision } of page) {
      // `getFigures` leaves out a stopped revision, and an earlier revision may have been scored differently.
      const whole = reports.find(({ provenance }) => provenance.evaluation === id && provenance.revision === revision);
      found.push(whole ?? (await scorer.getReport({ id, revision }, caller)));
    }
  }
  return found;
}
