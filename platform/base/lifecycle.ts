/** Collects cleanup steps and runs them in reverse order, whether startup finished or failed halfway. */
export class Lifecycle {
  readonly #steps: (() => unknown)[] = [];
  #stopped: Promise<void> | undefined;

  onStop(step: () => unknown): void {
    this.#steps.push(step);
  }

  /** Every step runs, even after one has failed; the first failure is then thrown. */
  stop(): Promise<void> {
    this.#stopped ??= this.#undo();
    return this.#stopped;
  }

  async #undo(): Promise<void> {
    const failures: unknown[] = [];
    for (const step of this.#steps.toReversed()) {
      try {
        await step();
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
  }
}
