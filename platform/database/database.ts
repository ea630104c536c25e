import {
  CamelCasePlugin,
  type ColumnType,
  type Generated,
  Kysely,
  PostgresDialect,
  type PostgresPool,
  type RawBuilder,
  sql,
} from "kysely";

/**
 * A `json` column, read as T and written with `json()`. Users' text lives in these, because unlike `text` and `jsonb`
 * they can hold any string, NUL included.
 */
export type Json<T> = ColumnType<T, JsonText<T>, JsonText<T>>;
export type NullableJson<T> = ColumnType<T | null, JsonText<T> | null | undefined, JsonText<T> | null>;
export type JsonText<T> = string & { readonly holds?: T };

export function json<T>(value: T): JsonText<T> {
  return JSON.stringify(value);
}

export interface PlatformTables {
  outbox: {
    id: Generated<number>;
    topic: string;
    evaluation: string | null;
    payload: Uint8Array;
    createTime: Generated<Date>;
    claimedUntil: Date | null;
  };
  parked: {
    id: Generated<number>;
    service: string;
    topic: string;
    evaluation: string | null;
    payload: Uint8Array;
    error: Json<string>;
    createTime: Generated<Date>;
  };
  deleted: { id: string; topic: string; evaluation: string | null; payload: Uint8Array };
  leases: { name: string; token: string; expireTime: Date };
}

/** Scoped to the `platform` schema. A service gets its own schema through a Store. */
export type Database = Kysely<PlatformTables>;

export function connectDatabase(pool: PostgresPool): Database {
  return new Kysely<PlatformTables>({
    dialect: new PostgresDialect({ pool }),
    plugins: [new CamelCasePlugin({ maintainNestedObjectKeys: true })],
  });
}

/** By the database's clock, the only one that all replicas share. */
export function fromNow(milliseconds: number): RawBuilder<Date> {
  return sql<Date>`now() + make_interval(secs => ${milliseconds / 1000})`;
}

export const NOW: RawBuilder<Date> = sql<Date>`now()`;

/** `= any(…)`, which unlike `in` takes an empty or a very long list. */
export function anyOf(values: readonly string[]): RawBuilder<string> {
  return sql<string>`any(${values}::text[])`;
}
