export const sweeps: string[] = [
  `create table sweeps (
    id text primary key,
    team text not null references teams,
    sequence bigint generated always as identity,
    name text not null,
    dataset text not null,
    digest text not null,
    runs json not null,
    panels json not null,
    create_time timestamptz not null default now()
  )`,
  "create index on sweeps (team, sequence)",
];
