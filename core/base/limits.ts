// What one input may hold. Each limit is far above real use, and is checked before the work that it guards.

export const MEBIBYTE = 2 ** 20;
export const GIBIBYTE = 2 ** 30;

/** In one dataset. The largest public video benchmarks hold some tens of thousands. */
export const MAX_ITEMS = 200_000;

/** In one evaluation, whose plan is held in memory. 50,000 items at 10 positions make 550,000. */
export const MAX_TRIALS = 2_500_000;

/** A table of items or of results, or a dataset's passages, which are read into memory. */
export const MAX_TABLE_BYTES = 256 * MEBIBYTE;

/** In one file of results. */
export const MAX_TABLE_ROWS = 1_000_000;

/** A reply is the longest text that a table holds. */
export const MAX_CELL_CHARACTERS = 1_000_000;

/** Bad rows that a dataset may skip on request. With more, the file itself is wrong rather than its rows. */
export const MAX_SKIPPED_ROWS = 500;

/** Further columns that an item keeps for filters and breakdowns. */
export const MAX_STRATA = 32;

/** Earlier exchanges in one item's dialogue. */
export const MAX_HISTORY_TURNS = 100;

/** What a table may unpack to. */
export const MAX_UNPACKED_BYTES = 256 * MEBIBYTE;

/** Rows times columns of an xlsx or Parquet file, where a few bytes can encode any number of equal or empty cells. */
export const MAX_TABLE_CELLS = 30_000_000;

/** How deeply lists and objects may nest, in a request or in a JSON or YAML file. */
export const MAX_NESTING = 64;

/** The heap and the time in which a server reads one dataset. */
export const MAX_PARSE_BYTES = 2 * GIBIBYTE;
export const MAX_PARSE_SECONDS = 300;

/** Width times height, of a video or a picture. 8K has 33 million. */
export const MAX_FRAME_PIXELS = 40_000_000;

/** In one video: 18 hours at 30 a second. */
export const MAX_VIDEO_FRAMES = 2_000_000;
