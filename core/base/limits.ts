// What one input may hold. Each limit is far above real use, and is checked before the work that it guards.

export const MEBIBYTE = 2 ** 20;
export const GIBIBYTE = 2 ** 30;

/** In one dataset. The largest public video benchmarks hold some tens of thousands. */
export const MAX_ITEMS = 200_000;

/** In one evaluation, whose plan is held in memory. 50,000 items at 10 positions make 550,000. */
export const MAX_TRIALS = 2_500_000;

/** A dataset's table or its passages, which are read into memory. */
export const MAX_TABLE_BYTES = 256 * MEBIBYTE;

/** Bad rows that a dataset may skip on request. With more, the file itself is wrong rather than its rows. */
export const MAX_SKIPPED_ROWS = 500;

/** Further columns that an item keeps for filters and breakdowns. */
export const MAX_STRATA = 32;

/** Earlier exchanges in one item's dialogue. */
export const MAX_HISTORY_TURNS = 100;

/** What an xlsx or Parquet file may unpack to. */
export const MAX_UNPACKED_BYTES = 512 * MEBIBYTE;

/** Rows times columns of an xlsx or Parquet file, where a few bytes can encode any number of equal or empty cells. */
export const MAX_TABLE_CELLS = 50_000_000;

/** How deeply lists and objects may nest, in a request or in a JSON or YAML file. */
export const MAX_NESTING = 64;
