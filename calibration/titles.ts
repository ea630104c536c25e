import { at, range } from "../core/collections.ts";
import type { Random } from "../core/statistics/random.ts";

// Five letters each, so that every title fills the banner alike. None names a colour, shape, number or direction.
const ADJECTIVES = words(`
  BRAVE CLEAN DUSTY EAGER EARLY FANCY FRESH GRAND HAPPY JOLLY LOYAL LUCKY MAGIC
  MERRY MISTY NOBLE PROUD QUIET RAINY ROYAL SMART SWEET WINDY WITTY YOUNG`);
const NOUNS = words(`
  RIVER TIGER PIANO HOUSE TRAIN BEACH CLOCK BREAD HORSE CHAIR EAGLE FIELD GHOST HOTEL
  JUDGE KOALA LLAMA MOUSE NURSE OCEAN PANDA QUEEN ROBOT SNAKE TOWER UNCLE VOICE WHALE
  ZEBRA ACTOR BAKER CAMEL DREAM FLUTE GIANT MUSIC OTTER PILOT RADIO STORY`);

/** Nouns come in a fixed order and repeat after this many clips, so a title tells its clip's place in that round. */
export const CLIPS_PER_ROUND = NOUNS.length;
export const MAX_CLIPS = ADJECTIVES.length * NOUNS.length;

/** Titles that all differ, one for each clip. */
export function drawTitles(clips: number, random: Random): string[] {
  const adjectives = random.shuffled(ADJECTIVES);
  return range(clips).map((clip) => {
    const [round, place] = [Math.floor(clip / CLIPS_PER_ROUND), clip % CLIPS_PER_ROUND];
    return `${at(adjectives, (place + round) % adjectives.length)} ${at(NOUNS, place)}`;
  });
}

/** Undefined for a text that is not a title. */
export function placeInRound(title: string): number | undefined {
  const [adjective = "", noun = ""] = words(title);
  return ADJECTIVES.includes(adjective) && NOUNS.includes(noun) ? NOUNS.indexOf(noun) : undefined;
}

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}
