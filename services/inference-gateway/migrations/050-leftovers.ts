export const leftovers: string[] = [
  "create table leftovers (checkpoint text, deleted text, primary key (checkpoint, deleted))",
];
