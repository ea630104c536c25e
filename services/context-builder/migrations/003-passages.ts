export const passages: string[] = ["alter table datasets add column passages json not null default '[]'"];
