export const webhooks: string[] = [
  `create table webhooks (
    id text primary key,
    team text not null references teams,
    model text,
    events json not null,
    receiver json not null,
    sequence bigint generated always as identity,
    create_time timestamptz not null default now(),
    delete_time timestamptz
  )`,
  `create table deliveries (
    id text primary key,
    webhook text not null references webhooks,
    event text not null,
    news json not null,
    reports json not null,
    body text,
    state text not null default 'pending',
    attempts json not null,
    next_attempt_time timestamptz not null default now(),
    sequence bigint generated always as identity,
    create_time timestamptz not null default now()
  )`,
  "create index on deliveries (webhook, sequence)",
  "create index on deliveries (next_attempt_time) where state = 'pending'",
];
