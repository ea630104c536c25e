const REDRAW_EVERY_MS = 200;
/** The interval between lines in a log, where a line cannot be redrawn. */
const LINE_EVERY_MS = 10_000;

type Stream = Pick<NodeJS.WriteStream, "write" | "isTTY">;

/** Counts bytes towards a total. Work that ends quickly shows nothing. */
export class TransferProgress {
  readonly #stream: Stream;
  readonly #label: string;
  readonly #total: number;
  readonly #now: () => number;
  #done = 0;
  #shownAt: number;
  #state: "unseen" | "shown" | "ended" = "unseen";

  constructor(stream: Stream, label: string, total: number, now: () => number = () => performance.now()) {
    this.#stream = stream;
    this.#label = label;
    this.#total = total;
    this.#now = now;
    this.#shownAt = now();
  }

  advance(bytes: number): void {
    this.#done += bytes;
    const isDue = this.#now() - this.#shownAt >= (this.#stream.isTTY ? REDRAW_EVERY_MS : LINE_EVERY_MS);
    if (isDue && this.#state !== "ended") this.#show();
  }

  end(): void {
    if (this.#state === "shown") {
      this.#show();
      if (this.#stream.isTTY) this.#stream.write("\n");
    }
    this.#state = "ended";
  }

  #show(): void {
    const megabytes = (bytes: number): string => Math.round(bytes / 1e6).toLocaleString("en-US");
    const percent = Math.floor((100 * this.#done) / this.#total);
    const line = `${this.#label}: ${megabytes(this.#done)} of ${megabytes(this.#total)} MB (${percent}%)`;
    this.#stream.write(this.#stream.isTTY ? `\r\x1b[2K${line}` : `${line}\n`);
    this.#shownAt = this.#now();
    this.#state = "shown";
  }
}
