// A two-stage model: a captioner describes each frame, and a text model reads the captions in place of the frames.
import type { Answer, Call, Clip, Message, Part, TrialShape } from "../../protos/types.ts";
import { at } from "../base/collections.ts";
import { sum } from "../statistics/summary.ts";
import { withoutReasoning } from "./plain-text.ts";
import type { TrialGroup } from "./plan.ts";

export const CAPTION_PROMPT =
  "Describe this frame of a video in one paragraph: the setting, the people and objects with their number, colour " +
  "and place, what they are doing, and any text. Say only what can be seen.";

const LEAD_IN = "The video is given as descriptions of its frames, in order.";

export type Caption = { text: string } | { failure: string };

/** A caption that the token limit cut short is kept, since it still describes its frame. */
export function readCaption({ reply, failure }: Omit<Answer, "id">): Caption {
  if (!reply) return { failure: `the captioner gave no reply: ${failure}` };
  if (reply.finish === "refusal") return { failure: "the captioner refused" };
  // Kept on one line, so that no text in a caption can look like the next frame's caption.
  const text = withoutReasoning(reply.text).replace(/\s+/g, " ").trim();
  if (text !== "") return { text };
  return { failure: `the captioner wrote nothing${reply.finish === "length" ? ": raise --caption-max-tokens" : ""}` };
}

/**
 * Adds the caption text that is sent in place of each captioned clip. Frames are numbered across the whole trial, so
 * that captions, like frames, do not reveal the cuts between clips.
 */
export function withCaptionText(messages: Message[], clips: Clip[]): Message[] {
  let shown = 0;
  const spell = (part: Part): Part => {
    const frames = part.clip === undefined ? [] : at(clips, part.clip).frames;
    if (frames[0]?.caption === undefined) return part;
    const opening = shown === 0 ? [LEAD_IN] : [];
    return { ...part, text: [...opening, ...frames.map(({ caption }) => `Frame ${++shown}: ${caption}`)].join("\n") };
  };
  return messages.map(({ role, parts }) => ({ role, parts: parts.map(spell) }));
}

/** Each message of a batch with captions becomes one text, the only form that every text model's template takes. */
export function captionsForFrames<Batch extends { calls: Call[]; clips: Clip[] }>(batch: Batch): Batch {
  const { calls, clips } = batch;
  if (!clips.some(({ frames }) => frames[0]?.caption !== undefined)) return batch;
  const joined = ({ role, parts }: Message): Message => ({
    role,
    parts: [{ text: parts.map(({ text }) => text).join("\n") }],
  });
  const inWords = calls.map(({ id, messages }) => ({ id, messages: withCaptionText(messages, clips).map(joined) }));
  return { ...batch, calls: inWords, clips: [] };
}

/** An upper bound: two clips may turn out to share frames. */
export function distinctFrames(groups: TrialGroup[]): number {
  const clips = new Map(
    groups.flatMap((group) => group.clips).map((clip) => [JSON.stringify({ ...clip, order: undefined }), clip]),
  );
  return sum([...clips.values()].map(({ frames, drawn }) => (drawn === "template" ? 1 : frames)));
}

/** What preflight may expect of the model that reads the captions. */
export function withoutFrames({ textCharacters }: TrialShape): TrialShape {
  return { clips: 0, frames: 0, frameWidth: 0, frameHeight: 0, textCharacters };
}
