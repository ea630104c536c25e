// What a model would score without looking. One over the number of options is not enough: a model that always says
// "A" beats that wherever A is the commonest answer.
import { at, groupBy } from "../base/collections.ts";
import type { TrialResult } from "../evaluation/results.ts";
import { jackknife, marginOf } from "../statistics/jackknife.ts";
import { type ItemScores, taskWeights, totalsOf } from "../statistics/scores.ts";

/** Strict, since a model that guesses must hardly ever be called unbiased. */
const CONFIDENCE = 0.99;
/** The number of options that is assumed for a table with only right and wrong marks. */
const USUAL_OPTIONS = 4;
/** If the right letters are unknown, an answer that is given this often counts as a habit, whatever it scores. */
const HABIT_SHARE = 0.9;
/**
 * If the answers are unknown too, a habit shows only as marks that never change. It is assumed to score at most this.
 */
const HABIT_ACCURACY = 2 / 3;

export interface Chance {
  /** In percent. */
  accuracy: number;
  /** Undefined when the model is above chance, but on too few clips to tell by how much. */
  beaten: boolean | undefined;
}

/**
 * Tests one column of the scores against chance. `trials` are that column's trials, item by item. A column that was
 * picked as the best of several `tries` must lead by more.
 */
export function chanceOf(items: ItemScores[], trials: TrialResult[], column: number, tries = 1): Chance {
  const scores = items.map((item) => at(item.scores, column));
  const rivals = [guessing(items, trials), habit(items, trials, scores)];
  const table = items.map((item, index) => ({ ...item, scores: [scores, ...rivals].map((own) => at(own, index)) }));
  const [own = 0, ...chances] = totalsOf(table, taskWeights(table)).map((share) => 100 * share);
  const accuracy = Math.max(...chances);
  if (own <= accuracy) return { accuracy, beaten: false };
  const estimate = jackknife(table);
  const leads = rivals.flatMap((_, index) => estimate((curve) => at(curve, 0) - at(curve, index + 1)) ?? []);
  if (leads.length === 0) return { accuracy, beaten: undefined };
  return { accuracy, beaten: leads.every((lead) => lead.value > marginOf(lead, 1 - (1 - CONFIDENCE) / tries)) };
}

/**
 * Each item's score under uniform guessing. Partial credit without letters means open-ended, which cannot be guessed.
 */
function guessing(items: ItemScores[], trials: TrialResult[]): number[] {
  const letters = new Set(trials.flatMap(({ truth, choice }) => [truth ?? [], choice ?? []].flat()));
  const isOpen = letters.size === 0 && items.some(({ scores }) => scores.some((score) => score > 0 && score < 1));
  const usual = isOpen ? 0 : 1 / (letters.size > 1 ? letters.size : USUAL_OPTIONS);
  return trials.map(({ options }) => (options?.length ? 1 / options.length : usual));
}

/** Each item's score if the model gave its favourite letters regardless of the item, as far as the table tells. */
function habit(items: ItemScores[], trials: TrialResult[], scores: number[]): number[] {
  const choices = trials.flatMap(({ choice }) => choice ?? []);
  if (trials.every(({ truth }) => truth !== undefined)) {
    const truths = trials.map(({ truth }) => truth as string);
    if (choices.length === 0) return bestLetter(items, truths);
    const given = groupBy(choices, (choice) => choice);
    return truths.map((truth) => (given.get(truth)?.length ?? 0) / choices.length);
  }
  const answers = trials.flatMap(({ choice, response }) => choice ?? response ?? []);
  if (answers.length > 0) {
    const isHabit = [...groupBy(answers, (answer) => answer).values()].some(
      ({ length }) => length >= HABIT_SHARE * answers.length,
    );
    return scores.map((score) => (isHabit ? score : 0));
  }
  const neverChanges = items.every(({ scores: own }) => own.length > 1 && own.every((score) => score === own[0]));
  return scores.map(() => (neverChanges ? HABIT_ACCURACY : 0));
}

function bestLetter(items: ItemScores[], truths: string[]): number[] {
  const letters = [...new Set(truths)];
  const table = items.map((item, index) => ({
    ...item,
    scores: letters.map((letter) => Number(letter === truths[index])),
  }));
  const accuracies = totalsOf(table, taskWeights(table));
  const best = accuracies.indexOf(Math.max(...accuracies));
  return table.map(({ scores }) => at(scores, best));
}
