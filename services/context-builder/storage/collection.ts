// Garbage collection: frees a team's blobs that no row refers to and nobody has used recently. Reusing a blob renews
// it. This protects the blobs of work that has no row yet, and of other jobs that share the store.
import { posix } from "node:path";
import { refuseProblems } from "../../../core/base/errors.ts";
import { type Blobs, isDraft, type StoredBlob } from "../../../platform/blobs/blobs.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { Platform } from "../../../platform/runtime/service.ts";
import type { CollectedFiles, Collection, CollectionOrder } from "../../../protos/types.ts";
import { refundUpload } from "../uploads/upload-quota.ts";
import { findReferences, type StorageStore } from "./references.ts";

const KINDS = ["frames", "mp4s", "frame-index", "clip-measures", "uploads", "drafts"] as const;
type Kind = (typeof KINDS)[number];

const DAY_MS = 86_400_000;
const DEFAULT_DAYS = 7;
const MOST_DAYS = 36_500;
/** The database and the blob store have separate clocks. */
const CLOCK_SKEW_MS = 60_000;
const BLOBS_AT_ONCE = 32;

export async function collect(
  tools: Platform,
  { request, buildingSince }: CollectionOrder,
  caller: Caller,
): Promise<Collection> {
  const { dryRun = false, unusedDays = DEFAULT_DAYS, keepUploads } = request;
  if (!(unusedDays >= 0 && unusedDays <= MOST_DAYS)) {
    refuseProblems("REQUEST_INVALID", "the request", [
      { field: "unusedDays", message: `must be from 0 to ${MOST_DAYS}` },
    ]);
  }
  const store: StorageStore = tools.store();
  const probeBuilds = await store.db
    .selectFrom("probeBuilds")
    .select(["id", "createTime"])
    .where((row) => row.and({ team: caller.team, state: "running" }))
    .execute();
  const starts = [
    ...probeBuilds.filter(({ id }) => tools.worksOn(id)).map(({ createTime }) => createTime.getTime()),
    ...(buildingSince ? [Date.parse(buildingSince)] : []),
  ];
  const cutoff = Math.min(Date.now() - unusedDays * DAY_MS, ...starts.map((start) => start - CLOCK_SKEW_MS));
  const named = await findReferences(store, tools, caller.team);
  const pass = new Pass(tools.blobs, caller, cutoff, dryRun);
  const nameOf = ({ key }: StoredBlob): string => posix.parse(key).name;

  const frames = new Set<string>();
  await pass.over("frames", async (blob) => {
    if (await pass.settle("frames", blob, () => named.frames.has(nameOf(blob)))) frames.add(nameOf(blob));
  });
  await pass.over("mp4", (blob) => pass.settle("mp4s", blob, () => named.mp4s.has(nameOf(blob))));
  await pass.over("measures", (blob) => pass.settle("clip-measures", blob, () => false));
  await pass.over("uploads", async (blob) => {
    const sha256 = nameOf(blob);
    const stays = await pass.settle("uploads", blob, () => keepUploads || named.uploads.has(sha256));
    if (!stays && !dryRun) await refundUpload(tools.store(), { team: caller.team, sha256 });
  });

  // An index entry is deleted with its frame, and a video's timeline with its last entry.
  const timelines: StoredBlob[] = [];
  const indexed = new Set<string>();
  await pass.over("extracted", async (blob) => {
    if (nameOf(blob) === "timeline") return timelines.push(blob);
    const hasFrame = async (): Promise<boolean> => frames.has(String(await tools.blobs.get(blob.key)));
    return (await pass.settle("frame-index", blob, hasFrame)) && indexed.add(posix.dirname(blob.key));
  });
  for (const blob of timelines) await pass.settle("frame-index", blob, () => indexed.has(posix.dirname(blob.key)));
  return { dryRun, cutoffTime: new Date(cutoff).toISOString(), kinds: [...pass.counts.values()] };
}

class Pass {
  readonly counts = new Map<Kind, CollectedFiles>(
    KINDS.map((kind) => [kind, { kind, freed: { files: 0, bytes: 0 }, kept: { files: 0, bytes: 0 } }]),
  );
  readonly #blobs: Blobs;
  readonly #caller: Caller;
  readonly #cutoff: number;
  readonly #dryRun: boolean;

  constructor(blobs: Blobs, caller: Caller, cutoff: number, dryRun: boolean) {
    this.#blobs = blobs;
    this.#caller = caller;
    this.#cutoff = cutoff;
    this.#dryRun = dryRun;
  }

  async over(folder: string, visit: (blob: StoredBlob) => Promise<unknown>): Promise<void> {
    const waiting: StoredBlob[] = [];
    const visitWaiting = (): Promise<unknown> =>
      Promise.all(
        waiting.splice(0).map((blob) => (isDraft(blob.key) ? this.settle("drafts", blob, () => false) : visit(blob))),
      );
    for await (const blob of this.#blobs.list(`${this.#caller.team}/${folder}`)) {
      this.#caller.signal.throwIfAborted();
      if (waiting.push(blob) === BLOBS_AT_ONCE) await visitWaiting();
    }
    await visitWaiting();
  }

  /** Frees a blob or keeps it, and says whether it stays. */
  async settle(kind: Kind, blob: StoredBlob, isNamed: () => boolean | Promise<boolean>): Promise<boolean> {
    // An upload has no row until its dataset is registered, and a draft may be a long upload under way.
    const isPatient = kind === "uploads" || kind === "drafts";
    const cutoff = isPatient ? Math.min(this.#cutoff, Date.now() - DAY_MS) : this.#cutoff;
    const isUnused = blob.usedAt < cutoff && !(await isNamed());
    const goes = isUnused && (this.#dryRun || (await this.#blobs.remove(blob.key, cutoff)));
    const count = (this.counts.get(kind) as CollectedFiles)[goes ? "freed" : "kept"];
    count.files += 1;
    count.bytes += blob.bytes;
    return !goes;
  }
}
