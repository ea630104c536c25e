import { open, stat } from "node:fs/promises";
import { isAbsolute, join } from "node:path";

/** The format's own limit. */
const LARGEST_HEADER_BYTES = 100e6;

/** The names of a LoRA adapter's tensors, from its safetensors header. Undefined where that cannot be read. */
export async function adapterTensors(folder: string): Promise<string[] | undefined> {
  const path = join(folder, "adapter_model.safetensors");
  try {
    // A relative path is the server's own, and might name another adapter here.
    if (!isAbsolute(folder) || !(await stat(path)).isFile()) return undefined;
    const file = await open(path);
    try {
      const length = Number((await file.read(Buffer.alloc(8), 0, 8, 0)).buffer.readBigUInt64LE());
      if (length > LARGEST_HEADER_BYTES) return undefined;
      const { buffer } = await file.read(Buffer.alloc(length), 0, length, 8);
      return Object.keys(JSON.parse(buffer.toString())).filter((name) => name !== "__metadata__");
    } finally {
      await file.close();
    }
  } catch {
    return undefined;
  }
}
