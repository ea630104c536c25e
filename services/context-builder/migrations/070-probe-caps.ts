export const probeCaps: string[] = ["alter table probe_builds add cap_version integer not null default 0"];
