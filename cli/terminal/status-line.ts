import wrapAnsi from "wrap-ansi";
import { printable } from "../../views/terminal/text.ts";

/** The interval between lines in a log, where a line cannot be redrawn. */
const LINE_EVERY_MS = 10_000;

export type StatusStream = Pick<NodeJS.WriteStream, "write" | "isTTY" | "columns">;

/** One line that is redrawn in a terminal, and written now and then anywhere else. */
export class StatusLine {
  readonly #stream: StatusStream;
  readonly #now: () => number;
  #shownAt = Number.NEGATIVE_INFINITY;

  constructor(stream: StatusStream, now: () => number = () => performance.now()) {
    this.#stream = stream;
    this.#now = now;
  }

  show(text: string, isLast = false): void {
    const line = printable(text);
    if (this.#stream.isTTY) {
      const [fitting] = wrapAnsi(line, (this.#stream.columns || 80) - 1, { hard: true, wordWrap: false }).split("\n");
      this.#stream.write(`\r\x1b[2K${fitting}`);
    } else if (isLast || this.#now() - this.#shownAt >= LINE_EVERY_MS) {
      this.#stream.write(`${line}\n`);
    } else {
      return;
    }
    this.#shownAt = this.#now();
  }

  end(): void {
    if (this.#stream.isTTY && Number.isFinite(this.#shownAt)) this.#stream.write("\n");
  }
}
