// How much each team has uploaded.
import type { Kysely } from "kysely";
import { FramegaugeError } from "../../../core/base/errors.ts";
import { GIBIBYTE } from "../../../core/base/limits.ts";
import type { BuilderStore, BuilderTables } from "../tables.ts";

export interface UploadLimits {
  fileBytes: number;
  teamBytes: number;
}

export interface QuotaTables {
  uploadSizes: { team: string; sha256: string; bytes: number };
  /** The sum of a team's sizes, so that an upload need not add them up. */
  uploadTotals: { team: string; bytes: number };
}

export interface Allowance {
  /** Throws if the file may not have this many bytes. */
  check(bytes: number): void;
  /** Counts the file, once however often it is sent. Throws if other uploads have taken its room meanwhile. */
  charge(bytes: number): Promise<void>;
}

export async function allowanceFor(
  store: BuilderStore,
  { fileBytes, teamBytes }: UploadLimits,
  file: { team: string; sha256: string },
): Promise<Allowance> {
  const { team } = file;
  const { db } = store;
  const isCounted = db.selectFrom("uploadSizes").where((row) => row.and(file));
  const others = await db
    .selectFrom("uploadTotals")
    .select("bytes")
    .where((row) => row.and([row("team", "=", team), row.not(row.exists(isCounted.select("bytes")))]))
    .executeTakeFirst();

  function checkTotal(total: number): void {
    if (total <= teamBytes) return;
    const limit = `${gibibytes(teamBytes)} (FRAMEGAUGE_MAX_TEAM_UPLOADS_GIB)`;
    throw tooLarge("UPLOAD_QUOTA_EXCEEDED", `This file would take the team's uploads beyond ${limit}.`);
  }

  return {
    check(bytes) {
      if (bytes <= fileBytes) return checkTotal((others?.bytes ?? 0) + bytes);
      throw tooLarge("UPLOAD_TOO_LARGE", `A file may have ${gibibytes(fileBytes)} (FRAMEGAUGE_MAX_UPLOAD_GIB).`);
    },
    charge: (bytes) =>
      store.transaction(async (db) => {
        const isNew = await db
          .insertInto("uploadSizes")
          .values({ ...file, bytes })
          .onConflict((conflict) => conflict.doNothing())
          .returning("bytes")
          .executeTakeFirst();
        if (isNew) checkTotal(await addToTotal(db, team, bytes));
      }),
  };
}

/** Returns a garbage-collected file's bytes to the team's quota. */
export function refundUpload(store: BuilderStore, file: { team: string; sha256: string }): Promise<void> {
  return store.transaction(async (db) => {
    const charged = db.deleteFrom("uploadSizes").where((row) => row.and(file));
    const size = await charged.returning("bytes").executeTakeFirst();
    if (size) await addToTotal(db, file.team, -size.bytes);
  });
}

async function addToTotal(db: Kysely<BuilderTables>, team: string, bytes: number): Promise<number> {
  const total = await db
    .insertInto("uploadTotals")
    .values({ team, bytes })
    .onConflict((conflict) =>
      conflict.column("team").doUpdateSet((row) => ({ bytes: row("uploadTotals.bytes", "+", bytes) })),
    )
    .returning("bytes")
    .executeTakeFirstOrThrow();
  return total.bytes;
}

function gibibytes(bytes: number): string {
  return `${Number((bytes / GIBIBYTE).toPrecision(4))} GiB`;
}

function tooLarge(reason: string, message: string): FramegaugeError {
  return new FramegaugeError("too-large", reason, `${message} Nothing was stored.`);
}
