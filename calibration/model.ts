import { at } from "../core/collections.ts";
import { ACCURACY_ALONE, type Curve, plantedCurve } from "./curves.ts";
import { findQuestion, type Topic } from "./questions.ts";
import type { FrameReading, Sighting } from "./read-frame.ts";
import { DIRECTIONS, type Direction, namesOf } from "./scene.ts";

/** In grid units. Shapes that seem to move less than this are standing still. */
const JITTER = 1.5;

/**
 * The calibration model's reply. Where the frames do not settle the answer it says why and picks no option,
 * so that a fault in the frames cannot hide behind a lucky guess.
 */
export function reply(curve: Curve, prompt: string, frames: FrameReading[]): string {
  const question = findQuestion(prompt);
  if (!question) return "This calibration model answers only the questions of generated probes.";

  const sightings = frames.map(({ sighting }) => (sighting?.title === question.title ? sighting : undefined));
  const probe = sightings.filter((sighting) => sighting !== undefined);
  if (probe.length === 0) return "No frame shows that scene.";

  // Counting in probe lengths, rather than in changes of title, works whatever the backgrounds show.
  const start = sightings.indexOf(at(probe, 0));
  const [before, segments] = [start / probe.length, frames.length / probe.length];
  const unbroken = !sightings.slice(start, start + probe.length).includes(undefined);
  if (!unbroken || !Number.isInteger(before) || !Number.isInteger(segments)) {
    return "That scene does not fill exactly one segment.";
  }

  const answer = observe(question.topic, probe);
  if (answer === undefined) return "The frames of that scene do not settle the question.";
  const options = readOptions(prompt);
  const right = options.findIndex(({ text }) => text === answer);
  if (right < 0) return "None of the options fits that scene.";

  const relativeScore = segments === 1 ? 100 : at(plantedCurve(curve, segments), before);
  const knows = question.difficulty < (ACCURACY_ALONE * relativeScore) / 100;
  return at(options, knows ? right : (right + 1) % options.length).letter;
}

function observe({ about }: Topic, probe: Sighting[]): string | undefined {
  if (about === "direction") return directionOf(probe);
  const fact = at(probe, 0)[about];
  return probe.every((sighting) => sighting[about] === fact) ? String(fact) : undefined;
}

/** The way that the shapes go without ever turning back. */
function directionOf(probe: Sighting[]): Direction | undefined {
  return namesOf(DIRECTIONS).find((name) => {
    const progress = probe.map(({ centre }) => centre.x * DIRECTIONS[name].x + centre.y * DIRECTIONS[name].y);
    const steps = progress.slice(1).map((reached, index) => reached - at(progress, index));
    return steps.some((step) => step > JITTER) && steps.every((step) => step > -JITTER);
  });
}

/** Lines such as `(A) red` or `A. red`. */
function readOptions(prompt: string): { letter: string; text: string }[] {
  return [...prompt.matchAll(/(?:^|\s)\(?([A-Z])[.)] (\w+)$/gm)].map((line) => ({
    letter: at(line, 1),
    text: at(line, 2),
  }));
}
