export const looksTaken: string[] = [
  "alter table builds add looks_taken integer not null default 0",
  "update builds set looks_taken = 1 where released",
  "alter table builds drop released",
];
