export const deleted: string[] = [
  "create table deleted (id text primary key, topic text not null, evaluation text, payload bytea not null)",
];
