// What preflight asks. The calibration model knows these questions, and takes their answers from the request.

/** Opens every request of preflight, so that it can be told from a trial in a server's log. */
export const PREFLIGHT_OPENING = "This is a framegauge check.";

export const PLAIN_COLOURS = {
  red: [220, 30, 30],
  blue: [30, 60, 220],
  yellow: [235, 225, 30],
  green: [30, 160, 50],
  black: [18, 18, 18],
} as const;

export type PlainColour = keyof typeof PLAIN_COLOURS;

export const PLAIN_COLOUR_NAMES = Object.keys(PLAIN_COLOURS) as PlainColour[];

export const COLOUR_QUESTION = "What color is the picture? Answer in one word.";
export const FIRST_COLOUR_QUESTION = "What color is the first picture? Answer in one word.";
export const ORDER_QUESTION = "Which word comes right after the picture? Answer with that word alone.";
/** For requests that are sent for their token count. */
export const COUNT_QUESTION = "Answer with the word OK.";
