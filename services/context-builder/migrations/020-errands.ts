export const errands: string[] = [
  "create table passed_judges (evaluation text, revision integer, primary key (evaluation, revision))",
  `create table captions (
    evaluation text,
    hash text,
    revision integer not null,
    caption json,
    failed boolean not null default false,
    empty_replies integer not null default 0,
    primary key (evaluation, hash)
  )`,
];
