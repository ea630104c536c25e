import { crc32 } from "node:zlib";
import type { Prompt } from "./prefix-cache.ts";

/** A request's body with a fingerprint in place of each frame. */
export interface ChatBody {
  /** Alternating texts and fingerprints. The first and last pieces are texts. */
  pieces: string[];
  /** In base64, by fingerprint. */
  frames: Map<string, Buffer>;
  prompt: Prompt;
  text: string;
}

const FRAME_START = ";base64,";
const QUOTE = 0x22;

/** Parsing a whole body as JSON would make the server slower than the senders that it measures. */
export function readChatBody(body: Buffer): ChatBody {
  const pieces: string[] = [];
  const frames = new Map<string, Buffer>();
  let from = 0;
  for (let mark = body.indexOf(FRAME_START); mark >= 0; mark = body.indexOf(FRAME_START, from)) {
    const start = mark + FRAME_START.length;
    const frame = body.subarray(start, body.indexOf(QUOTE, start));
    const fingerprint = `${frame.length}-${crc32(frame)}`;
    frames.set(fingerprint, frame);
    pieces.push(body.toString("utf8", from, start), fingerprint);
    from = start + frame.length;
  }
  pieces.push(body.toString("utf8", from));

  const { messages }: { messages: { content: string | ContentPart[] }[] } = JSON.parse(pieces.join(""));
  const prompt = messages.flatMap(({ content }) =>
    typeof content === "string" ? { text: content } : content.map(read),
  );
  return { pieces, frames, prompt, text: prompt.flatMap((part) => ("text" in part ? part.text : [])).join("\n") };
}

type ContentPart = { text: string } | { image_url: { url: string } };

function read(part: ContentPart): Prompt[number] {
  return "text" in part ? { text: part.text } : { frame: part.image_url.url.replace(/^.*,/, "") };
}

export function framesOf({ prompt }: Pick<ChatBody, "prompt">): string[] {
  return prompt.flatMap((part) => ("frame" in part ? part.frame : []));
}
