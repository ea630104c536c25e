import { sha256 } from "../../core/base/digest.ts";

/** A prompt in order: its texts, and a fingerprint of each frame. */
export type Prompt = ({ text: string } | { frame: string })[];

/** For each frame, a key for the prompt prefix that ends with that frame. */
export function prefixesOf(prompt: Prompt): string[] {
  let prefix = "";
  return prompt.flatMap((part) => {
    prefix = "frame" in part ? sha256(prefix + part.frame) : prefix + JSON.stringify(part.text);
    return "frame" in part ? prefix : [];
  });
}

/** Holds a bounded number of frames. As in vLLM, the least recently used go first, and a prompt's end before its start. */
export class PrefixCache {
  readonly #frames: number;
  /** In the order of eviction. */
  readonly #held = new Set<string>();

  constructor(frames: number) {
    this.#frames = frames;
  }

  /** How many leading frames need no prefill. */
  match(prefixes: string[]): number {
    const firstMiss = prefixes.findIndex((prefix) => !this.#held.has(prefix));
    const cached = firstMiss < 0 ? prefixes.length : firstMiss;
    this.add(prefixes.slice(0, cached));
    return cached;
  }

  add(prefixes: string[]): void {
    for (const prefix of prefixes.toReversed()) {
      this.#held.delete(prefix);
      this.#held.add(prefix);
    }
    for (const oldest of this.#held) {
      if (this.#held.size <= this.#frames) return;
      this.#held.delete(oldest);
    }
  }
}
