export const uploadQuota: string[] = [
  "create table upload_sizes (team text, sha256 text, bytes bigint not null, primary key (team, sha256))",
  "create table upload_totals (team text primary key, bytes bigint not null)",
];
