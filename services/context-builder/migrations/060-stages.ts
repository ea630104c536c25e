export const stages: string[] = ["alter table builds add choices json, add stages_built integer not null default 0"];
