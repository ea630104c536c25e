export const verdicts: string[] = [
  `create table verdicts (
    evaluation text,
    revision integer,
    report_revision integer not null,
    checkpoint text not null,
    judgements json not null,
    baseline_comparison text,
    decide_time timestamptz not null,
    primary key (evaluation, revision)
  )`,
];
