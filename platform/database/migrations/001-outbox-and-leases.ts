export const outboxAndLeases: string[] = [
  `create table outbox (
    id bigint generated always as identity primary key,
    topic text not null,
    evaluation text,
    payload bytea not null,
    create_time timestamptz not null default now(),
    claimed_until timestamptz
  )`,
  `create table parked (
    id bigint generated always as identity primary key,
    service text not null,
    topic text not null,
    evaluation text,
    payload bytea not null,
    error json not null,
    create_time timestamptz not null default now()
  )`,
  "create table leases (name text primary key, token text not null unique, expire_time timestamptz not null)",
];
