// Chooses the checkpoints and reports of a model's history. The reporting service builds the points from them.

import { type Kysely, type RawBuilder, sql } from "kysely";
import { groupBy } from "../../../core/base/collections.ts";
import { scoringOf } from "../../../core/scoring/scorer-name.ts";
import { anyOf } from "../../../platform/database/database.ts";
import { invalidPageToken, pageSizeOf } from "../../../platform/database/pages.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Peers } from "../../../platform/rpc/peers.ts";
import type { GetHistoryRequest, History, PointSource } from "../../../protos/types.ts";
import type { ApiTables } from "../tables.ts";
import { getModel } from "./models.ts";

type Db = Kysely<ApiTables>;

/** Puts the checkpoints without a step after all that have one. */
const RANK = sql<number>`coalesce(checkpoints.step::bigint, 2147483648)`;

/** A breakdown reads every trial of every checkpoint in the page. */
const BROKEN_DOWN_PAGE = 20;

export async function getHistory(db: Db, peers: Peers, request: GetHistoryRequest, caller: Caller): Promise<History> {
  const { team } = caller;
  const { model, pageToken, by } = request;
  await getModel(db, team, model);
  const size = pageSizeOf({ pageSize: request.pageSize ?? (by === undefined ? undefined : BROKEN_DOWN_PAGE) });
  const scored = db
    .selectFrom("evaluations")
    .where((row) => row.and({ "evaluations.team": team, "evaluations.model": model }))
    // An evaluation that is being retried keeps its earlier report until the next report is written.
    .where((row) => row.or([row("state", "=", "completed"), row("revision", ">", 1)]));

  const all = db
    .selectFrom("checkpoints")
    .leftJoin("verdicts", (join) =>
      join
        .on((row) => row.and({ "verdicts.team": team, "verdicts.model": model, pending: false }))
        .onRef("verdicts.checkpoint", "=", "checkpoints.name"),
    )
    .select(["name", "step", "labels", "sequence", "decided", RANK.as("rank")])
    .where((row) => row.and({ "checkpoints.team": team, "checkpoints.model": model }))
    .where((row) =>
      row.or([row("name", "in", scored.select("checkpoint")), sql<boolean>`decided ->> 'result' is not null`]),
    );
  const rows = await (pageToken ? all.where(after(pageToken)) : all)
    .orderBy("rank")
    .orderBy("sequence")
    .limit(size + 1)
    .execute();
  const page = rows.slice(0, size);

  const evaluations = await scored
    .distinctOn(["checkpoint", "suiteEntry"])
    .select(["checkpoint", "suiteEntry as entry", "id as evaluation", "settings"])
    .where("checkpoint", "=", anyOf(page.map(({ name }) => name)))
    .orderBy("checkpoint")
    .orderBy("suiteEntry")
    // Prefers the evaluation that the verdict is based on, or else the latest.
    .orderBy(sql`verdict is null`)
    .orderBy("sequence", "desc")
    .execute();
  const reportsOf = groupBy(evaluations, ({ checkpoint }) => checkpoint);
  const sources = page.map(
    ({ name, step, labels, decided }): PointSource => ({
      checkpoint: name,
      step: step ?? undefined,
      labels,
      reports: (reportsOf.get(name) ?? []).map(({ entry, evaluation, settings }) => ({
        entry,
        evaluation,
        scoring: scoringOf({ settings }),
      })),
      verdict: decided ?? undefined,
    }),
  );
  const { points } = await peers.reporting.drawPoints({ sources }, caller);
  const last = rows.length > size ? page.at(-1) : undefined;
  // A retry of a stopped evaluation has nothing to show yet.
  const shown = points.filter(({ reports, verdict }) => reports.length > 0 || verdict);
  return {
    points: shown,
    nextPageToken: last && `step:${last.rank}:${last.sequence}`,
  };
}

function after(token: string): RawBuilder<boolean> {
  const [, rank, sequence] = /^step:(-?\d{1,10}):(\d{1,15})$/.exec(token) ?? [];
  if (!rank) throw invalidPageToken();
  return sql<boolean>`(${RANK}, checkpoints.sequence) > (${rank}::bigint, ${sequence}::bigint)`;
}
