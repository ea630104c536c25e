export const probeBuilds: string[] = [
  `create table probe_builds (
    id text primary key,
    sequence bigint generated always as identity,
    team text not null,
    name text not null,
    revision integer not null,
    state text not null,
    failure json,
    settings json not null,
    crew json not null,
    videos json not null,
    video_count integer not null,
    steps json not null,
    waits json not null,
    warnings json not null,
    batches integer not null default 0,
    create_time timestamptz not null default now()
  )`,
  "create index on probe_builds (sequence) where state = 'running'",
  "create table probe_footage (build text not null references probe_builds on delete cascade, video text, clips json not null, primary key (build, video))",
  `create table probe_calls (
    build text not null references probe_builds on delete cascade,
    id text,
    revision integer not null,
    attempt integer not null,
    answer json,
    primary key (build, id)
  )`,
  "create index on probe_calls (build, revision) where answer is null",
  `create table probe_drops (
    build text not null references probe_builds on delete cascade,
    sequence bigint generated always as identity,
    step text not null,
    loss json not null,
    primary key (build, sequence)
  )`,
  `create table probe_candidates (
    build text not null references probe_builds on delete cascade,
    id text,
    sequence bigint generated always as identity,
    written json not null,
    decision text not null,
    wording json,
    primary key (build, id)
  )`,
];
