// The questions that passed every step, and their review.

import { paginate } from "../../../core/base/collections.ts";
import { notFound, refuseProblems } from "../../../core/base/errors.ts";
import type { SourceFile } from "../../../core/formats/source.ts";
import { isSlight } from "../../../core/formats/table/size.ts";
import { dealOptions } from "../../../core/studies/probes/building/options.ts";
import type { WrittenQuestion } from "../../../core/studies/probes/building/questions.ts";
import {
  type Review,
  type Reviewed,
  reviewOne,
  toCandidate,
  type Wording,
  type Written,
} from "../../../core/studies/probes/building/review.ts";
import { readSheet } from "../../../core/studies/probes/building/sheet.ts";
import { ROWS_PER_INSERT } from "../../../platform/bus/store.ts";
import { anyOf, json } from "../../../platform/database/database.ts";
import { readPage } from "../../../platform/database/pages.ts";
import { callInProcess } from "../../../platform/jobs/threads.ts";
import type {
  ListProbeCandidatesRequest,
  ListProbeCandidatesResponse,
  ProbeCandidate,
  ReviewProbeCandidateRequest,
} from "../../../protos/types.ts";
import type { BuildRow } from "./builds.ts";
import type { ProbeDb, ProbeStore } from "./tables.ts";

const candidatesOf = (db: ProbeDb, build: string) =>
  db.selectFrom("probeCandidates").selectAll().where("build", "=", build);

/** Candidates from an earlier revision keep their letters and their reviews. */
export async function saveCandidates(
  db: ProbeDb,
  { id: build, settings }: BuildRow,
  questions: WrittenQuestion[],
): Promise<void> {
  await db
    .deleteFrom("probeCandidates")
    .where((row) => row.and({ build, decision: "pending" }))
    .where((row) => row.not(row("id", "=", anyOf(questions.map(({ id }) => id)))))
    .execute();
  const earlier = await loadCandidates(db, build);
  const known = new Set(earlier.map(({ id }) => id));
  const fresh = questions.filter(({ id }) => !known.has(id));
  const dealt = dealOptions(fresh, earlier, settings.seed);
  const rows = fresh.map(({ id, video, start, end, frames, task, question }) => {
    const written: Written = {
      id,
      video,
      start,
      end,
      frames,
      task,
      question,
      ...(dealt.get(id) as Omit<Wording, "question">),
    };
    return { build, id, written: json(written), decision: "pending" as const };
  });
  for (const page of paginate(rows, ROWS_PER_INSERT)) await db.insertInto("probeCandidates").values(page).execute();
}

export async function loadCandidates(db: ProbeDb, build: string): Promise<ProbeCandidate[]> {
  return (await candidatesOf(db, build).orderBy("sequence").execute()).map(toCandidate);
}

export async function listCandidates(
  db: ProbeDb,
  request: ListProbeCandidatesRequest,
): Promise<ListProbeCandidatesResponse> {
  const query = candidatesOf(db, request.id).where((row) => row.and({ decision: request.decision }));
  const { rows, nextPageToken } = await readPage(query, request, "asc");
  return { candidates: rows.map(toCandidate), nextPageToken };
}

export function reviewCandidate(store: ProbeStore, request: ReviewProbeCandidateRequest): Promise<ProbeCandidate> {
  return store.transaction(async (db) => {
    const current = await candidatesOf(db, request.id)
      .where("id", "=", request.candidate)
      .forUpdate()
      .executeTakeFirst();
    if (!current) throw notFound("candidate", request.candidate);
    const review = reviewOne(current, request);
    await saveReview(db, request.id, current.id, review);
    return toCandidate({ ...current, ...review });
  });
}

/** The import is atomic. */
export async function importSheet(
  store: ProbeStore,
  build: string,
  file: SourceFile,
  signal: AbortSignal,
): Promise<void> {
  const current = new Map<string, Reviewed>(
    (await candidatesOf(store.db, build).execute()).map((row) => [row.id, row]),
  );
  const { reviews, problems } = await (isSlight(file)
    ? readSheet(file, current)
    : callInProcess("readSheet", [file, current], signal));
  refuseProblems("SHEET_INVALID", "the sheet", problems);
  await store.transaction(async (db) => {
    // Sorted, so that two imports cannot deadlock on each other's rows.
    for (const id of [...reviews.keys()].sort()) await saveReview(db, build, id, reviews.get(id) as Review);
  });
}

async function saveReview(db: ProbeDb, build: string, id: string, { decision, wording }: Review): Promise<void> {
  await db
    .updateTable("probeCandidates")
    .set({ decision, wording: wording && json(wording) })
    .where((row) => row.and({ build, id }))
    .execute();
}
