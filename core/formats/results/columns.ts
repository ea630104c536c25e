/** The columns of our own results table, in the order of an export. */
export const OWN_COLUMNS = [
  "item",
  "condition",
  "clip",
  "task",
  "outcome",
  "correct",
  "score",
  "metric",
  "choice",
  "option_probabilities",
  "truth",
  "question",
  "options",
  "response",
  "failure",
  "seconds",
  "frames",
  "model",
  "checkpoint",
  "dataset",
  "source",
  "provenance",
];

/** What a trial was shown, and what its call took. In a table that is no export, these names may mean anything. */
export const DETAIL_COLUMNS = [
  "position",
  "prompt_tokens",
  "reply_tokens",
  "latency_seconds",
  "frame_times",
  "backgrounds",
];

/** One of these columns gives a trial's outcome. */
export const VERDICT_COLUMNS = ["correct", "score", "response", "outcome"];

/** Keeps a dataset's `source` or `frames` apart from ours. */
export const STRATUM_PREFIX = "strata.";
