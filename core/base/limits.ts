// What one input may hold. Each limit is far above real use, and is checked before the work that it guards.
// docs/reference/limits.md is made from the comments of this file.

export const MEBIBYTE = 2 ** 20;
export const GIBIBYTE = 2 ** 30;

// Tables

/** A table of items or of results, or a file of passages. They are read into memory. */
export const MAX_TABLE_BYTES = 256 * MEBIBYTE;
/** An xlsx or Parquet file, once it is unpacked. */
export const MAX_UNPACKED_BYTES = 256 * MEBIBYTE;
/** Cells in an xlsx or Parquet file, where a few bytes can encode any number of them. */
export const MAX_TABLE_CELLS = 30_000_000;
/** Rows in one file. */
export const MAX_TABLE_ROWS = 1_000_000;
/** Characters in a cell. */
export const MAX_CELL_CHARACTERS = 1_000_000;
/** Lists and objects within each other, in a request or in a JSON or YAML file. */
export const MAX_NESTING = 64;
/** Memory of the process in which a server reads one dataset. */
export const MAX_PARSE_BYTES = 2 * GIBIBYTE;
/** Seconds that this process may take. */
export const MAX_PARSE_SECONDS = 300;

// Datasets

/** Items in a dataset. The largest public video benchmarks hold some tens of thousands. */
export const MAX_ITEMS = 200_000;
/** Rows that `--skip-bad-rows` leaves out. With more, the file itself is wrong. */
export const MAX_SKIPPED_ROWS = 500;
/** Characters in an id, a task or a video type. */
export const MAX_NAME_LENGTH = 200;
/** Characters in a video's path. */
export const MAX_PATH_LENGTH = 1000;
/** Characters in a question with its options, in a reference, or in a history. */
export const MAX_TEXT_LENGTH = 20_000;
/** Options of an item. */
export const MAX_OPTIONS = 26;
/** Earlier turns in an item's dialogue. */
export const MAX_HISTORY_TURNS = 100;
/** Strata of a dataset. Further columns are named in a warning. */
export const MAX_STRATA = 32;

// Videos

/** Pixels in a frame of a video, or in a picture. 8K has 33 million. */
export const MAX_FRAME_PIXELS = 40_000_000;
/** Frames in a video: 18 hours at 30 a second. */
export const MAX_VIDEO_FRAMES = 2_000_000;
/** The listing of an uploaded folder of frames. */
export const MAX_LISTING_BYTES = 64 * MEBIBYTE;

// Evaluations

/** Trials in an evaluation. 50,000 items at 10 positions make 550,000. */
export const MAX_TRIALS = 2_500_000;
/** Positions in a context. */
export const MAX_POSITIONS = 100;
/** Frames of one clip in a context. */
export const MAX_CLIP_FRAMES = 64;
/** Pixels on a side of those frames. */
export const MAX_FRAME_SIDE = 4096;
/** Budgets in a grid. */
export const MAX_BUDGETS = 64;
/** Frames under one budget, which must be listed in a Kafka message of 1 MB. Two hours at 1 fps fit. */
export const MAX_BUDGET_FRAMES = 8192;
/** The passages of one trial, which must fit in such a message beside its calls. About 150,000 tokens. */
export const MAX_PASSAGE_BYTES = 600_000;
/** The captions of one trial, which must fit in such a message. */
export const MAX_CAPTION_BYTES = 900_000;
/** Runs in a sweep. */
export const MAX_SWEEP_RUNS = 100;
/** Entries in a suite. */
export const MAX_SUITE_ENTRIES = 20;
/** Evaluations in a match, whose trials are all held in memory. */
export const MAX_MATCHED_EVALUATIONS = 20;
/** Rules in a gate. */
export const MAX_RULES = 200;

// Requests

/** A JSON body, or a public gRPC message, which is read before its key is checked. */
export const MAX_BODY_BYTES = 16 * MEBIBYTE;
/** Entries on a page of a list. */
export const MAX_PAGE_SIZE = 1000;
/** Endpoints of a checkpoint. */
export const MAX_ENDPOINTS = 256;
/** Calls in flight to a checkpoint. */
export const MAX_CONCURRENCY = 4096;
/** A model's reply. */
export const MAX_REPLY_BYTES = 16 * MEBIBYTE;
