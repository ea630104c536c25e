import { type SelectQueryBuilder, sql } from "kysely";
import { FramegaugeError } from "../../core/base/errors.ts";
import { MAX_PAGE_SIZE } from "../../core/base/limits.ts";

const DEFAULT_PAGE_SIZE = 100;

export interface PageRequest {
  pageSize?: number;
  pageToken?: string;
}

export interface Page<Row> {
  rows: Row[];
  nextPageToken?: string;
}

/**
 * Pages by the `sequence` column that the query selects. Unlike an offset, it neither skips nor repeats a row when
 * others are added.
 */
export async function readPage<Tables, Table extends keyof Tables, Row extends { sequence: number | null }>(
  query: SelectQueryBuilder<Tables, Table, Row>,
  request: PageRequest,
  order: "asc" | "desc",
): Promise<Page<Row>> {
  const size = pageSizeOf(request);
  const sequence = sql.ref("sequence");
  const rest = request.pageToken
    ? query.where(sequence, order === "asc" ? ">" : "<", sql`${parseToken(request.pageToken)}::bigint`)
    : query;
  const rows = (await rest
    .orderBy(sequence, order)
    .limit(size + 1)
    .execute()) as Row[];
  if (rows.length <= size) return { rows };
  const token = Buffer.from(`after:${rows[size - 1]?.sequence}`).toString("base64url");
  return { rows: rows.slice(0, size), nextPageToken: token };
}

export function pageSizeOf({ pageSize = 0 }: PageRequest): number {
  if (pageSize < 0) throw new FramegaugeError("invalid", "PAGE_SIZE_INVALID", "pageSize cannot be negative.");
  return Math.min(pageSize || DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE);
}

function parseToken(token: string): number {
  const cursor = /^after:(\d{1,15})$/.exec(Buffer.from(token, "base64url").toString())?.[1];
  if (cursor) return Number(cursor);
  throw invalidPageToken();
}

export function invalidPageToken(): FramegaugeError {
  return new FramegaugeError("invalid", "PAGE_TOKEN_INVALID", "pageToken is not one that a list has returned.");
}
