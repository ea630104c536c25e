export const plainNames: string[] = [
  "alter table evaluations rename clearance to preflight_result",
  "alter table leftovers rename to pending_cleanups",
];
