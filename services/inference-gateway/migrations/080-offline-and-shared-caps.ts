export const offlineAndSharedCaps: string[] = [
  "alter table evaluations add batch_count integer, add cap_shared_as text",
  "create index on evaluations (cap_shared_as) where cap_shared_as is not null",
  "create table exported (evaluation text not null, key text not null, primary key (evaluation, key))",
];
