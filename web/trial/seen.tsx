import type { VNode } from "preact";
import { at } from "../../core/base/collections.ts";
import { counted } from "../../core/base/wording.ts";
import type { Manifest } from "../../protos/types.ts";
import { Section } from "../../views/html/parts.tsx";
import { FilmStrip } from "./film-strip.tsx";

/** The request, part by part, in the order that the model got it. */
export function Seen({
  manifest,
  title = "What the model saw",
}: {
  manifest: Manifest | undefined;
  title?: string;
}): VNode {
  if (!manifest)
    return <Section title={title} caption="Nothing was sent, because the frames could not be extracted." />;
  const { messages, clips } = manifest;
  const shown = messages.flatMap(({ parts }) => parts).filter(({ clip }) => clip !== undefined);
  const frames = shown.reduce((total, { clip = 0 }) => total + at(clips, clip).frames.length, 0);
  const longest = Math.max(1, ...clips.map((clip) => clip.frames.length));
  const probe = shown.findIndex((part) => part.probe);
  const caption =
    frames === 0
      ? "Text alone, without any frames."
      : `${counted(frames, "frame")} in ${counted(shown.length, "clip")}.` +
        (probe >= 0 && shown.length > 1 ? ` The question is about clip ${probe + 1}; the model is not told.` : "") +
        (shown.some(({ text }) => text !== undefined)
          ? " The captioner saw the frames, and the model read its captions."
          : "");
  return (
    <Section title={title} caption={caption}>
      {messages.map(({ role, parts }) => (
        <div class="message" style={{ "--frames": longest }}>
          {messages.length > 1 && <h3 class="kicker">{role}</h3>}
          {parts.map((part) => (
            <>
              {part.clip !== undefined && (
                <FilmStrip clip={at(clips, part.clip)} number={shown.indexOf(part) + 1} isProbe={part.probe} />
              )}
              {part.text !== undefined && <pre class={part.clip === undefined ? "text" : "captions"}>{part.text}</pre>}
            </>
          ))}
        </div>
      ))}
    </Section>
  );
}
