export const datasetsAndBuilds: string[] = [
  "create table inspections (team text, path text, stamp text not null, facts json not null, primary key (team, path))",
  `create table datasets (
    team text,
    id text,
    sequence bigint generated always as identity,
    name text not null,
    summary json not null,
    items json not null,
    videos json not null,
    register_time timestamptz not null,
    primary key (team, id)
  )`,
  `create table builds (
    evaluation text primary key,
    sequence bigint generated always as identity,
    revision integer not null,
    request bytea,
    groups_done integer not null,
    batches_done integer not null
  )`,
  "create index on builds (sequence) where request is not null",
  `create table batches (
    team text not null,
    evaluation text,
    revision integer,
    number integer,
    items text[] not null,
    payload bytea not null,
    primary key (evaluation, revision, number)
  )`,
];
