export const keys: string[] = [
  `create table keys (
    id text primary key,
    team text not null references teams,
    role text not null,
    name text,
    hash text not null unique,
    sequence bigint generated always as identity,
    create_time timestamptz not null default now(),
    revoke_time timestamptz
  )`,
];
