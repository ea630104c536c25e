export const pageSecret: string[] = [
  "create table page_secret as select gen_random_uuid()::text || gen_random_uuid()::text as secret",
];
