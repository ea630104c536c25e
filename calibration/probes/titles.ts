import { at, range } from "../../core/base/collections.ts";
import type { Random } from "../../core/statistics/random.ts";

// Five letters each, so that every title fills the banner alike. None names a colour, shape, number or direction.
const ADJECTIVES = words(`
  BRAVE CLEAN DUSTY EAGER EARLY FANCY FRESH GRAND HAPPY JOLLY LOYAL LUCKY MAGIC
  MERRY MISTY NOBLE PROUD QUIET RAINY ROYAL SMART SWEET WINDY WITTY YOUNG`);
const NOUNS = words(`
  RIVER TIGER PIANO HOUSE TRAIN BEACH CLOCK BREAD HORSE CHAIR EAGLE FIELD GHOST HOTEL
  JUDGE KOALA LLAMA MOUSE NURSE OCEAN PANDA QUEEN ROBOT SNAKE TOWER UNCLE VOICE WHALE
  ZEBRA ACTOR BAKER CAMEL DREAM FLUTE GIANT MUSIC OTTER PILOT RADIO STORY`);
/** For the scenes of background videos, which therefore never have a probe's title. */
const OTHER_NOUNS = words("ATTIC CABIN CLIFF COAST FERRY GROVE MANOR MARSH PLAZA PORCH RANCH RIDGE SHORE TRAIL VILLA");

/** The letters of the names that follow when the adjectives run out, such as MOLEK. */
const COINED = ["BDHLMRSTVZ", "AEIOU", "BDHLMRSTVZ", "AEIOU", "KVXZ"];
const COINED_NAMES = COINED.reduce((count, letters) => count * letters.length, 1);
/** Shares no factor with COINED_NAMES, and changes every letter from one clip to the next. */
const COINED_STRIDE = 3_817;

/** Nouns come in a fixed order and repeat after this many clips, so a title tells its clip's place in that round. */
export const CLIPS_PER_ROUND = NOUNS.length;
export const MAX_CLIPS = COINED_NAMES * NOUNS.length;

/** Titles that all differ, one for each clip. */
export function drawTitles(clips: number, random: Random): string[] {
  const adjectives = random.shuffled(ADJECTIVES);
  return range(clips).map((clip) => {
    const [round, place] = [Math.floor(clip / CLIPS_PER_ROUND), clip % CLIPS_PER_ROUND];
    const turn = place + round;
    const first = round < adjectives.length ? at(adjectives, turn % adjectives.length) : coin(turn * COINED_STRIDE);
    return `${first} ${at(NOUNS, place)}`;
  });
}

export function drawBackgroundTitle(random: Random): string {
  return [ADJECTIVES, OTHER_NOUNS].map((list) => at(list, random.below(list.length))).join(" ");
}

/** Undefined for a text that is not the title of a probe. */
export function placeInRound(title: string): number | undefined {
  const place = NOUNS.indexOf(/^[A-Z]{5} ([A-Z]{5})$/.exec(title)?.[1] ?? "");
  return place < 0 ? undefined : place;
}

function coin(number: number): string {
  let rest = number;
  return COINED.map((letters) => {
    const letter = at(letters, rest % letters.length);
    rest = Math.floor(rest / letters.length);
    return letter;
  }).join("");
}

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}
