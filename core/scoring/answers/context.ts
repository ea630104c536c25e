/** Tests the words on one side of an index. Patterns are bounded, which keeps reading linear in a reply's length. */
export type ContextTest = (text: string, index: number) => boolean;

export function precededBy(...patterns: string[]): ContextTest {
  return testAt(`(?<=${patterns.join("|")})`);
}

export function followedBy(...patterns: string[]): ContextTest {
  return testAt(patterns.join("|"));
}

function testAt(source: string): ContextTest {
  const pattern = new RegExp(source, "imy");
  return (text, index) => {
    pattern.lastIndex = index;
    return pattern.test(text);
  };
}

/** The first sentence, with its closing mark. */
export function firstSentence(text: string): string {
  return /^.*?(?:[.!?](?= |$)|$)/m.exec(text)?.[0] ?? text;
}

/** Nothing more is said about the words before: the clause ends, or goes on to give a reason. */
export const endsClause = followedBy(String.raw` ?(?:$|[.,;:!()\]}"'-]|(?:because|since|as)\b)`);
