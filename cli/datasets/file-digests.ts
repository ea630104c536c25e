import { createHash, randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, readFile, rename, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { sha256 } from "../../core/base/digest.ts";

export const READ_BYTES = 1024 * 1024;

type Known = Record<string, { stamp: string; sha256: string } | undefined>;

/** The SHA-256 of a folder's files, cached between commands. Losing the cache costs only time. */
export class FileDigests {
  readonly #cache: string;
  readonly #known: Known;

  private constructor(cache: string, known: Known) {
    this.#cache = cache;
    this.#known = known;
  }

  static async open(folder: string): Promise<FileDigests> {
    const home = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
    const cache = join(home, "framegauge", `digests-${sha256(folder).slice(0, 16)}.json`);
    const known = await readFile(cache, "utf8")
      .then(JSON.parse)
      .catch(() => ({}));
    return new FileDigests(cache, { ...known });
  }

  async of(path: string, signal: AbortSignal): Promise<string> {
    // A copy can preserve the size and mtime, but not the ctime.
    const { ino, size, mtimeNs, ctimeNs } = await stat(path, { bigint: true });
    const stamp = [ino, size, mtimeNs, ctimeNs].join();
    const known = this.#known[path];
    if (known?.stamp === stamp) return known.sha256;
    const hash = createHash("sha256");
    await pipeline(createReadStream(path, { highWaterMark: READ_BYTES }), hash, { signal });
    const digest = hash.digest("hex");
    this.#known[path] = { stamp, sha256: digest };
    return digest;
  }

  /** A home folder that cannot be written, as in many containers, is no reason to fail. */
  async save(): Promise<void> {
    const draft = `${this.#cache}.${randomUUID()}.partial`;
    await mkdir(dirname(draft), { recursive: true })
      .then(() => writeFile(draft, JSON.stringify(this.#known), { mode: 0o600 }))
      .then(() => rename(draft, this.#cache))
      .catch(() => undefined);
  }
}
