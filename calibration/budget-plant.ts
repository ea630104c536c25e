// The planted behaviour under frame budgets: accuracy rises smoothly with the frames, while single items flip.
import { at } from "../core/base/collections.ts";
import { seededRandom } from "../core/statistics/random.ts";
import { LAST_MOMENT } from "./probes/layout.ts";
import { QUESTIONS_PER_ROUND, type Question } from "./probes/questions.ts";

/** What a budget shows of a clip. */
export interface View {
  /** Of each frame. There are none under `text`. */
  moments: number[];
  /** In one frame. */
  pixels: number;
}

export interface Choice {
  /** Among the options. */
  index: number;
  /** The other options share the rest evenly. */
  probability: number;
}

/** Whether the model knows the answer. `step`, from 0 to 5, tells the questions of one behaviour apart. */
type Behaviour = (view: View, step: number) => boolean;

const doublings = ({ moments }: View): number => Math.floor(Math.log2(moments.length));
const seesEnd = ({ moments }: View): boolean => moments.some((moment) => moment > (2 / 3) * LAST_MOMENT);
const coin = ({ moments }: View, step: number): boolean => seededRandom("noise", step, ...moments).next() < 0.5;

const steady: Behaviour = () => true;
const gaining: Behaviour = (view, step) => doublings(view) > step;
const distracted: Behaviour = (view, step) => doublings(view) <= step || !seesEnd(view);
const needsDetail: Behaviour = ({ pixels }, step) => pixels >= 50_000 * 2 ** Math.floor(step / 2);
const wavering: Behaviour = (view) => doublings(view) % 2 === 0;
const hopeless: Behaviour = () => false;
/** Two opposites cancel, so their flips leave no trace in the accuracy. */
const withOpposite = (behaviour: Behaviour): Behaviour[] => [behaviour, (view, step) => !behaviour(view, step)];

/** From the easiest questions to the hardest. Each entry has a twentieth of them. */
const BEHAVIOURS: Behaviour[] = [
  ...Array<Behaviour>(6).fill(steady),
  ...Array<Behaviour>(5).fill(gaining),
  distracted,
  needsDetail,
  seesEnd,
  ...withOpposite(wavering),
  ...withOpposite(coin),
  ...Array<Behaviour>(2).fill(hopeless),
];
const STEPS = QUESTIONS_PER_ROUND / BEHAVIOURS.length;

/** In moments. In this time the slowest shapes move 3 units of the grid. */
const SHORTEST_MOTION = 32;

/** Whether there are frames at all and, where the answer needs motion, far enough apart. */
export function canShow({ moments }: View, { topic }: Question): boolean {
  if (moments.length === 0) return false;
  const needsMotion = topic === undefined || topic.about === "direction";
  return !needsMotion || Math.max(...moments) - Math.min(...moments) >= SHORTEST_MOTION;
}

export function knowsUnder(view: View, question: Question): boolean {
  const { behaviour, step } = plantOf(question);
  return behaviour(view, step);
}

/** The question's words decide it, and they tell nothing of the answer. */
export function guess(question: Question, options: number): Choice {
  const index = seededRandom("guess", question.title, question.difficulty).below(options);
  return { index, probability: probabilityOf(question, options, "unsure") };
}

export function chooseUnder(view: View, question: Question, options: number, right: number): Choice {
  const blind = guess(question, options);
  if (!canShow(view, question)) return blind;
  if (knowsUnder(view, question)) return { index: right, probability: probabilityOf(question, options, "sure") };
  // Most mistakes change with the budget, so that two stages of a cascade disagree on them.
  const turn = blind.index + (plantOf(question).behaviour === hopeless ? 0 : doublings(view));
  return { ...blind, index: (right + 1 + (turn % (options - 1))) % options };
}

/** How far the chosen option leads each other one. The ranges overlap, so a margin cascade has a trade to make. */
const MARGINS = { unsure: { least: 0.05, most: 0.5 }, sure: { least: 0.35, most: 0.95 } };

function probabilityOf({ title, difficulty }: Question, options: number, mood: keyof typeof MARGINS): number {
  const { least, most } = MARGINS[mood];
  const margin = least + (most - least) * seededRandom("margin", title, difficulty).next();
  return (1 + margin * (options - 1)) / options;
}

function plantOf({ difficulty }: Question): { behaviour: Behaviour; step: number } {
  const rank = Math.floor(difficulty * QUESTIONS_PER_ROUND);
  const entry = Math.floor(rank / STEPS);
  const behaviour = at(BEHAVIOURS, entry);
  return { behaviour, step: (rank + entry) % STEPS };
}
