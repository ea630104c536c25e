/** Runs some work for many callers, one run at a time. */
export class SharedRuns {
  /** The run that is under way, or the one that waits behind it. */
  latest: Promise<void> = Promise.resolve();
  readonly #work: () => Promise<void>;
  #isQueued = false;

  constructor(work: () => Promise<void>) {
    this.#work = work;
  }

  /** Resolves after a run that began after this call. Callers that ask before that run begins share it. */
  fresh(): Promise<void> {
    if (this.#isQueued) return this.latest;
    this.#isQueued = true;
    const start = (): Promise<void> => {
      this.#isQueued = false;
      return this.#work();
    };
    this.latest = this.latest.then(start, start);
    return this.latest;
  }
}
