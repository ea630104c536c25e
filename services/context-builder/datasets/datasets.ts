import { notFound } from "../../../core/base/errors.ts";
import type { Item } from "../../../core/evaluation/item.ts";
import type { PlanInput } from "../../../core/evaluation/plan.ts";
import { json, NOW } from "../../../platform/database/database.ts";
import { readPage } from "../../../platform/database/pages.ts";
import type { Dataset, ListDatasetsRequest, ListDatasetsResponse } from "../../../protos/types.ts";
import type { BuilderStore } from "../tables.ts";
import { isBackground } from "./context-files.ts";
import type { RegisteredVideo } from "./videos.ts";

export interface DatasetContent<Video = RegisteredVideo> {
  items: Item[];
  /** Includes the background videos. */
  videos: Video[];
  passages: string[];
}

/** Registering the same content again only records where its videos are now, and what the digest leaves out. */
export async function saveDataset(
  store: BuilderStore,
  team: string,
  dataset: Dataset,
  { items, videos, passages }: DatasetContent,
): Promise<Dataset> {
  const latest = { videos: json(videos), registerTime: NOW, ...(items[0]?.groupStructure && { items: json(items) }) };
  const content = { summary: json(dataset), items: json(items), passages: json(passages) };
  const { summary } = await store.db
    .insertInto("datasets")
    .values({ team, id: dataset.id, name: dataset.name, ...content, ...latest })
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
): Promise<{ planInput: PlanInput; videos: RegisteredVideo[] }> {
  const { id } = await getDataset(store, team, idOrName);
  const { items, videos, passages } = await store.db
    .selectFrom("datasets")
    .select(["items", "videos", "passages"])
    .where((row) => row.and({ team, id }))
    .executeTakeFirstOrThrow();
  const shapes = new Map(videos.map(({ name, facts }) => [name, facts]));
  const backgrounds = [...shapes.keys()].filter(isBackground).sort();
  return { planInput: { items, videos: shapes, backgrounds, passages }, videos };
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
