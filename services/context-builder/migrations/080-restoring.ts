export const restoring: string[] = ["alter table builds add column source json"];
