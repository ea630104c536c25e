export const scoringState: string[] = ["alter table evaluations rename ledger to scoring_state"];
