import { notFound } from "../../core/errors.ts";
import type { Item } from "../../core/item.ts";
import type { Material } from "../../core/plan.ts";
import { json, NOW } from "../../platform/database/database.ts";
import { readPage } from "../../platform/database/pages.ts";
import type { Dataset, ListDatasetsRequest, ListDatasetsResponse } from "../../protos/types.ts";
import type { BuilderStore } from "./tables.ts";
import type { RegisteredVideo } from "./videos.ts";

/** Registering the same content again only records where its videos are now. */
export async function saveDataset(
  store: BuilderStore,
  team: string,
  dataset: Dataset,
  items: Item[],
  videos: RegisteredVideo[],
): Promise<Dataset> {
  const latest = { videos: json(videos), registerTime: NOW };
  const { summary } = await store.db
    .insertInto("datasets")
    .values({ team, id: dataset.id, name: dataset.name, summary: json(dataset), items: json(items), ...latest })
    .onConflict((conflict) => conflict.columns(["team", "id"]).doUpdateSet(latest))
    .returning("summary")
    .executeTakeFirstOrThrow();
  return summary;
}

export async function getDataset(store: BuilderStore, team: string, idOrName: string): Promise<Dataset> {
  const row = await store.db
    .selectFrom("datasets")
    .select("summary")
    .where("team", "=", team)
    .where((dataset) => dataset.or({ id: idOrName, name: idOrName }))
    .orderBy((dataset) => dataset("id", "=", idOrName), "desc")
    .orderBy("registerTime", "desc")
    .limit(1)
    .executeTakeFirst();
  if (!row) throw notFound("dataset", idOrName);
  return row.summary;
}

export async function loadDataset(
  store: BuilderStore,
  team: string,
  idOrName: string,
): Promise<{ material: Material; videos: RegisteredVideo[] }> {
  const { id } = await getDataset(store, team, idOrName);
  const { items, videos } = await store.db
    .selectFrom("datasets")
    .select(["items", "videos"])
    .where((row) => row.and({ team, id }))
    .executeTakeFirstOrThrow();
  return { material: { items, videos: new Map(videos.map(({ name, facts }) => [name, facts])) }, videos };
}

export async function listDatasets(
  store: BuilderStore,
  team: string,
  request: ListDatasetsRequest,
): Promise<ListDatasetsResponse> {
  const query = store.db.selectFrom("datasets").select(["summary", "sequence"]).where("team", "=", team);
  const { rows, nextPageToken } = await readPage(query, request, "desc");
  return { datasets: rows.map(({ summary }) => summary), nextPageToken };
}
