import { styleText } from "node:util";

export interface ViewOptions {
  color: boolean;
  /** In columns. */
  width: number;
}

export type Paint = (style: Parameters<typeof styleText>[0], text: string) => string;

const WIDTH_OF_A_PIPE = 100;

/** What suits a stream. NO_COLOR and FORCE_COLOR are heeded on a terminal. */
export function viewOptionsOf(stream: NodeJS.WriteStream): ViewOptions {
  return { color: stream.isTTY === true && stream.hasColors(), width: stream.columns || WIDTH_OF_A_PIPE };
}

export function painter(color: boolean): Paint {
  return (style, text) => (color ? styleText(style, text, { validateStream: false }) : text);
}
