export const comparisons: string[] = [
  `create table comparisons (
    team text,
    id text,
    sequence bigint generated always as identity,
    baseline text,
    candidate text not null,
    comparison json not null,
    flipped json not null,
    create_time timestamptz not null default now(),
    primary key (team, id)
  )`,
  "create index on comparisons (team, sequence)",
];
