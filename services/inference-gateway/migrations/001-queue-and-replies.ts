export const queueAndReplies: string[] = [
  "create table targets (checkpoint text primary key, version integer not null, target json not null, identity json)",
  `create table evaluations (
    id text primary key,
    team text not null,
    revision integer not null,
    stopped boolean not null,
    terms json,
    clearance json,
    spending_cap double precision,
    cap_version integer not null default 0,
    paused boolean not null default false,
    checkpoint text,
    request_time timestamptz not null default now()
  )`,
  "create index on evaluations (checkpoint) where not stopped",
  `create table launches (
    checkpoint text primary key,
    team text not null,
    launcher text not null,
    launch json not null,
    queue_time timestamptz not null,
    launched json,
    stop_time timestamptz
  )`,
  `create table usage (
    team text not null,
    evaluation text primary key,
    calls integer not null,
    calls_without_counts integer not null,
    prompt_tokens bigint not null,
    cached_tokens bigint not null,
    completion_tokens bigint not null,
    seconds double precision not null,
    longest_seconds double precision not null,
    cost double precision
  )`,
  `create table batches (
    evaluation text,
    revision integer,
    number integer,
    checkpoint text not null,
    payload bytea,
    primary key (evaluation, revision, number)
  )`,
  "create index on batches (checkpoint, evaluation, number) where payload is not null",
  `create table failures (
    evaluation text,
    revision integer,
    key text,
    failure json not null,
    primary key (evaluation, revision, key)
  )`,
  `create table replies (
    key text primary key,
    team text not null,
    checkpoint text not null,
    reply json not null,
    create_time timestamptz not null default now()
  )`,
  "create index on replies (checkpoint)",
];
