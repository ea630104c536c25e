import type { Kysely, Selectable } from "kysely";
import { notFound } from "../../../core/base/errors.ts";
import { checkName } from "../../../core/base/names.ts";
import { readPage } from "../../../platform/database/pages.ts";
import type { ListModelsRequest, ListModelsResponse, Model } from "../../../protos/types.ts";
import type { ApiTables } from "../tables.ts";

type Db = Kysely<ApiTables>;

export async function createModel(db: Db, team: string, name: string): Promise<Model> {
  await db
    .insertInto("models")
    .values({ team, name: checkName("model", name) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return getModel(db, team, name);
}

export async function getModel(db: Db, team: string, name: string): Promise<Model> {
  const row = await db
    .selectFrom("models")
    .selectAll()
    .where((model) => model.and({ team, name }))
    .executeTakeFirst();
  if (!row) throw notFound("model", name);
  return toModel(row);
}

export async function listModels(db: Db, team: string, request: ListModelsRequest): Promise<ListModelsResponse> {
  const { rows, nextPageToken } = await readPage(
    db.selectFrom("models").selectAll().where("team", "=", team),
    request,
    "desc",
  );
  return { models: rows.map(toModel), nextPageToken };
}

function toModel({ name, createTime }: Selectable<ApiTables["models"]>): Model {
  return { name, createTime: createTime.toISOString() };
}
