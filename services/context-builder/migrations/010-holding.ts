export const holding: string[] = ["alter table builds add released boolean not null default false"];
