const REASONING_TAG = String.raw`(?:\w{1,10}[:|])?(?:think(?:ing|_fast|_faster)?|thought|reasoning|analysis)(?::\w{1,20})?`;
/** How each family of models opens and closes its reasoning. */
const REASONING_MARKERS = [
  [`<${REASONING_TAG}>`, `</${REASONING_TAG}>`],
  [String.raw`\[think\]`, String.raw`\[/think\]`], // Mistral
  ["◁think▷", "◁/think▷"], // Kimi
  [String.raw`<\|open\|>think<\|sep\|>`, String.raw`<\|close\|>think<\|sep\|>`], // Kimi K3
  [String.raw`<\|begin_of_thought\|>`, String.raw`<\|end_of_thought\|>`],
  [String.raw`<\|channel\|>analysis`, String.raw`<\|channel\|>final|assistantfinal`], // gpt-oss
  [String.raw`<\|channel>`, String.raw`<channel\|>`], // Gemma
  [String.raw`<\|start_thinking\|>`, String.raw`<\|end_thinking\|>`], // Command
  [String.raw`<\|plamo:begin_think:plamo\|>`, String.raw`<\|plamo:end_think:plamo\|>`],
  [String.raw`<\|content_thinking\|>`, String.raw`<\|content_text\|>`], // Inkling
  [String.raw`to=self<\|message\|>`, String.raw`to=user<\|message\|>`], // Muse
  // Granite. Further into a reply, the opening words are ordinary prose.
  [String.raw`^\s*Here(?: is|'s) my thought process:`, "Here(?: is|'s) my response:"],
];
const REASONING_START = new RegExp(REASONING_MARKERS.map(([start]) => start).join("|"), "i");
const REASONING_END = new RegExp(REASONING_MARKERS.map(([, end]) => end).join("|"), "i");

/** Replaces every notation that models use for a boxed answer. */
export const BOX = "⟦";

const REWRITES: [RegExp, string][] = [
  [/\p{Cf}/gu, ""],
  [/\\(?:boxed|fbox) ?\{|<answer>\s*|<\|begin_of_box\|>\s*/gi, BOX],
  [/<\/answer>|<\|end_of_box\|>/gi, "}"],
  [/<\|(?:open|close)\|>\w{1,20}|<\|[\w:]{1,40}\|>|<end_of_\w{1,20}>|<\/?(?:br|p|li|div) ?\/?>|```\w{0,20}/g, "\n"],
  // Emphasis marks a letter as a label, as brackets do.
  [/(?:\*\*|<b>|<strong>)([A-Z])(?:\*\*|<\/b>|<\/strong>)/g, "($1)"],
  [/<\/?[a-z]\w{0,20}>|\\(?:text|math)[a-z]{0,4}(?=\{)|\\[()[\]]|[*`$]/g, ""],
  [/[‘’]/g, "'"],
  [/[“”«»「」]/g, '"'],
  [/。/g, "."],
  [/、/g, ","],
  [/[–—−]/g, "-"],
  [/[\r\u2028\u2029]/g, "\n"],
  [/(?:[^\S\n]|_|\\ )+/g, " "],
  [/^ ?(?:#{1,6}|[-•>+]) /gm, ""],
  [/ ?\n\s*/g, "\n"],
];

/** What a reply says outside its reasoning blocks. */
export function withoutReasoning(reply: string): string {
  const pieces = reply.split(REASONING_END);
  return pieces
    .map((piece, index) => {
      const start = piece.search(REASONING_START);
      const closed = index < pieces.length - 1;
      if (start >= 0) return piece.slice(0, start) + (closed ? "" : fromAnswerTag(piece.slice(start)));
      // Some chat templates open the block in the prompt, so that the reply only closes it.
      return closed ? "" : piece;
    })
    .join("\n");
}

/** A complete answer tag ends a block that the model forgot to close. */
function fromAnswerTag(block: string): string {
  const before = block.slice(0, Math.max(0, block.search(/<\/answer>/i)));
  const opening = [...before.matchAll(/<answer>/gi)].at(-1);
  return opening ? block.slice(opening.index) : "";
}

/** Text without markup, in ordinary characters, with single spaces and no empty lines. */
export function plainText(text: string): string {
  return REWRITES.reduce((result, [from, to]) => result.replace(from, to), text.normalize("NFKC")).trim();
}
