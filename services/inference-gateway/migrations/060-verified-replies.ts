export const verifiedReplies: string[] = [
  "alter table replies add verified boolean not null default true",
  "create index on replies (checkpoint) where not verified",
  "create table samples (key text primary key, checkpoint text not null, evaluation text not null, batch json not null)",
  "create index on samples (checkpoint)",
];
