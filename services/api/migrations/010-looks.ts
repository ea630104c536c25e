export const looks: string[] = [
  "alter table evaluations add look json",
  "create table looks (evaluation text primary key references evaluations on delete cascade, terms json not null)",
];
