export const EXIT = { done: 0, error: 1, badInput: 2, failedTrials: 3 } as const;
