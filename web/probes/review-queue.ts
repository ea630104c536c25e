import type { ProbeCandidate } from "../../protos/types.ts";
import { call } from "../api.ts";
import type { Decision } from "./edit-dialog.tsx";

/** A decision shows at once, and is saved behind the reviewer, in order. One that cannot be saved is taken back. */
export class ReviewQueue {
  candidates: ProbeCandidate[];
  unsaved = 0;
  /** By candidate: why its last decision was not saved. */
  readonly failures = new Map<string, unknown>();
  readonly #build: string;
  readonly #onChange: () => void;
  readonly #stored: Map<string, ProbeCandidate>;
  readonly #latest = new Map<string, Decision>();
  #saving: Promise<unknown> = Promise.resolve();

  constructor(build: string, candidates: ProbeCandidate[], onChange: () => void) {
    this.#build = build;
    this.candidates = candidates;
    this.#stored = new Map(candidates.map((one) => [one.id, one]));
    this.#onChange = onChange;
  }

  /** Rejects if it cannot be saved. */
  decide(candidate: ProbeCandidate, decision: Decision): Promise<void> {
    const { id } = candidate;
    this.#latest.set(id, decision);
    this.unsaved += 1;
    this.#show({ ...candidate, decision: decision.decision });
    const saved = this.#saving.then(async () => {
      try {
        this.#stored.set(id, await call("reviewProbeCandidate", { id: this.#build, candidate: id, ...decision }));
        this.failures.delete(id);
      } catch (error) {
        this.failures.set(id, error);
        throw error;
      } finally {
        this.unsaved -= 1;
        if (this.#latest.get(id) === decision) this.#show(this.#stored.get(id) as ProbeCandidate);
        else this.#onChange();
      }
    });
    this.#saving = saved.catch(() => undefined);
    return saved;
  }

  /** Waits until the server has every decision. */
  async flush(): Promise<void> {
    while (this.unsaved > 0) await this.#saving;
    if (this.failures.size > 0) throw new Error("Some decisions were not saved. Make those again first.");
  }

  #show(changed: ProbeCandidate): void {
    this.candidates = this.candidates.map((one) => (one.id === changed.id ? changed : one));
    this.#onChange();
  }
}
