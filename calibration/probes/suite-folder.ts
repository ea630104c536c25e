import { lstat, mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../core/base/digest.ts";
import { refuseProblems } from "../../core/base/errors.ts";

/** Says which suite a folder holds, and by their hashes which files are the generator's to replace. */
const RECEIPT = ".framegauge-probes.json";
const receiptSchema = z.object({
  suite: z.string(),
  files: z.record(z.string().regex(/^(?:[\w-]+\/)?[\w-]+\.\w+$/), z.string()),
});
type Receipt = z.output<typeof receiptSchema>;

export interface SuiteFiles {
  /** Differs whenever the files would. */
  digest: string;
  /** Relative to the folder, with forward slashes. */
  names: string[];
  /** Writes all the files under the given folder, where their subfolders exist. */
  write(folder: string): Promise<void>;
}

/** Makes the folder hold the suite, in place of an earlier one. It never changes a file that it did not write. */
export async function installSuite(folder: string, { digest, names, write }: SuiteFiles): Promise<void> {
  await mkdir(folder, { recursive: true });
  const receipt = await readReceipt(folder);
  const ours = new Set<string>(receipt ? [RECEIPT] : []);
  for (const [name, hash] of Object.entries(receipt?.files ?? {})) {
    if ((await hashOfFile(join(folder, name))) === hash) ours.add(name);
  }
  if (receipt?.suite === digest && names.every((name) => ours.has(name))) return;
  await refuseToOverwrite(
    folder,
    [RECEIPT, ...names].filter((name) => !ours.has(name)),
  );

  const staging = await mkdtemp(join(folder, ".unfinished-"));
  try {
    await makeSubfolders(staging, names);
    await write(staging);
    const files: Record<string, string> = {};
    for (const name of names) files[name] = sha256(await readFile(join(staging, name)));
    await writeFile(join(staging, RECEIPT), JSON.stringify({ suite: digest, files } satisfies Receipt));

    // In this order, the receipt vouches for every file of ours wherever the process is stopped.
    await makeSubfolders(folder, names);
    for (const name of ours) if (name !== RECEIPT) await rm(join(folder, name), { force: true });
    for (const name of [RECEIPT, ...names]) await rename(join(staging, name), join(folder, name));
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

async function refuseToOverwrite(folder: string, names: string[]): Promise<void> {
  const message = "This file is in the way, and was not generated or has been changed. Move it, or use another folder.";
  const files = names.map((name) => join(folder, name));
  const taken = await Promise.all(files.map((file) => lstat(file).catch(() => undefined)));
  const problems = files.filter((_, index) => taken[index]).map((file) => ({ file, message }));
  refuseProblems("PROBES_FOLDER_IN_USE", folder, problems);
}

/** A receipt or a file that cannot be read vouches for nothing, so what is there counts as the user's. */
async function readReceipt(folder: string): Promise<Receipt | undefined> {
  return readFile(join(folder, RECEIPT), "utf8")
    .then((text) => receiptSchema.parse(JSON.parse(text)))
    .catch(() => undefined);
}

async function hashOfFile(path: string): Promise<string | undefined> {
  return readFile(path).then(sha256, () => undefined);
}

async function makeSubfolders(folder: string, names: string[]): Promise<void> {
  for (const subfolder of new Set(names.map(dirname))) await mkdir(join(folder, subfolder), { recursive: true });
}
