export const grading: string[] = [
  `alter table trials
    add column queued boolean not null default false,
    add column judgement json,
    add column unread_grades integer not null default 0`,
  "create index on trials (evaluation) where queued",
];
