// Sends recorded bodies from memory, and does nothing else: bare-sender.ts RECORDING URL CONCURRENCY
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { Agent, request } from "node:http";
import { deserialize } from "node:v8";
import pLimit from "p-limit";

export interface Recording {
  frames: Map<string, Buffer>;
  /** The `pieces` of each ChatBody. */
  bodies: string[][];
}

const [path = "", url, concurrency] = process.argv.slice(2);
const { frames, bodies }: Recording = deserialize(await readFile(path));
const ready = bodies.map((pieces) => pieces.map((piece) => frames.get(piece) ?? Buffer.from(piece)));
const agent = new Agent({ keepAlive: true });

await pLimit(Number(concurrency)).map(ready, async (body) => {
  const headers = { "content-length": body.reduce((length, piece) => length + piece.length, 0) };
  const sending = request(`${url}/chat/completions`, { method: "POST", agent, headers });
  sending.cork();
  for (const piece of body) sending.write(piece);
  const [response] = await once(sending.end(), "response");
  await once(response.resume(), "end");
});
agent.destroy();
