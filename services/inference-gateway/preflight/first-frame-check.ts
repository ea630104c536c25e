import {
  FIRST_COLOUR_QUESTION,
  PLAIN_COLOUR_NAMES,
  type PlainColour,
  PREFLIGHT_OPENING,
} from "../../../core/evaluation/serving/preflight-questions.ts";
import type { PreflightCheck } from "../../../protos/types.ts";
import { profileOf } from "../servers/profiles.ts";
import { acceptableFault } from "./results.ts";
import { wordGiven } from "./sight-checks.ts";
import { ask, layoutOf, makeClip, type Subject } from "./subject.ts";

/**
 * Finds a server that drops the earliest images where its counts cannot show that. The model must name the first
 * picture's colour among two pictures, and then miss it twice among all. Undefined when nothing is found.
 */
export async function checkFirstFrame(subject: Subject): Promise<PreflightCheck | undefined> {
  const { frames, isVideo } = layoutOf(subject);
  if (isVideo || frames <= 2) return undefined;
  async function namesFirst(colour: PlainColour, count: number): Promise<boolean> {
    const first = await makeClip(subject, { frames: 1, colour, seed: colour });
    const rest = await makeClip(subject, { frames: count - 1, colour: "green", seed: "rest" });
    const reply = await ask(subject, [first, rest, `${PREFLIGHT_OPENING} ${FIRST_COLOUR_QUESTION}`]);
    return wordGiven(reply, PLAIN_COLOUR_NAMES) === colour;
  }
  for (const colour of ["red", "blue"] as const) {
    if (!(await namesFirst(colour, 2)) || (await namesFirst(colour, frames))) return undefined;
  }
  const found =
    `The model names the colour of the first of 2 pictures, but not of the first of ${frames}. ` +
    "The server seems to drop the earliest frames.";
  return acceptableFault(
    subject,
    "frames",
    "FRAMES_DROPPED",
    found,
    profileOf(subject.server.profile).remedies.droppedFrames,
  );
}
