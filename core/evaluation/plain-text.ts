const REASONING_TAG = "think|thinking|thought|reasoning|analysis|seed:think";
const REASONING_START = new RegExp(
  String.raw`<(?:${REASONING_TAG})>|\[think\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis`,
  "i",
);
const REASONING_END = new RegExp(
  String.raw`</(?:${REASONING_TAG})>|\[/think\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final`,
  "i",
);

/** Replaces every notation that models use for a boxed answer. */
export const BOX = "⟦";

const REWRITES: [RegExp, string][] = [
  [/\p{Cf}/gu, ""],
  [/\\(?:boxed|fbox) ?\{|<answer>\s*|<\|begin_of_box\|>\s*/gi, BOX],
  [/<\/answer>|<\|end_of_box\|>/gi, "}"],
  [/<\|\w{1,40}\|>|<end_of_\w{1,20}>|<\/?(?:br|p|li|div) ?\/?>|```\w{0,20}/g, "\n"],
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
      if (start >= 0) return piece.slice(0, start);
      // Some chat templates open the block in the prompt, so that the reply only closes it.
      return index < pieces.length - 1 ? "" : piece;
    })
    .join("\n");
}

/** Text without markup, in ordinary characters, with single spaces and no empty lines. */
export function plainText(text: string): string {
  return REWRITES.reduce((result, [from, to]) => result.replace(from, to), text.normalize("NFKC")).trim();
}
