export const outcomesAndReports: string[] = [
  "create table evaluations (id text primary key, team text not null, ledger json not null, due boolean not null)",
  "create index on evaluations (id) where due",
  "create table items (evaluation text, key text, item json not null, primary key (evaluation, key))",
  `create table trials (
    evaluation text,
    item_key text,
    condition text,
    answer json not null,
    sequence integer,
    outcome text,
    score double precision,
    choice text,
    primary key (evaluation, item_key, condition)
  )`,
  "create index on trials (evaluation, sequence)",
  `create table reports (
    team text not null,
    evaluation text,
    revision integer,
    report json not null,
    model text not null,
    suite_entry text not null,
    step integer,
    checkpoint_time timestamptz not null,
    partial boolean not null,
    create_time timestamptz not null default now(),
    primary key (evaluation, revision)
  )`,
  "create index on reports (team, model, suite_entry)",
];
