// A model server that a launcher starts: weights-server.mjs PORT NAME WEIGHTS. The weights' config.json says which
// scripted server answers for it, and what goes wrong. It has a worker, as real servers do, and keeps a journal.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";

const [port, name, weights] = process.argv.slice(2);
const { upstream, fate } = JSON.parse(readFileSync(join(weights, "config.json"), "utf8"));
const worker = spawn("sleep", ["600"], { stdio: "ignore" });
const entry = { name, weights, pid: process.pid, parent: process.ppid, worker: worker.pid, env: process.env };
if (fate === "deaf") process.on("SIGTERM", () => undefined);
console.log(`\x1b[1mloading\x1b[0m with ${process.env.HUB_LOGIN}`);
appendFileSync(process.env.JOURNAL, `${JSON.stringify(entry)}\n`);
if (fate === "crash") {
  console.error("CUDA out of memory");
  process.exit(3);
}

const server = createServer((incoming, response) => {
  if (fate === "hang" || existsSync(join(weights, "sick"))) return response.writeHead(503).end();
  // Its root differs with each launch, as that of a copy on a node's scratch disk would.
  if (incoming.url === "/v1/models")
    return response.end(JSON.stringify({ data: [{ id: name, root: `/tmp/${name}` }] }));
  const onward = request(new URL(incoming.url, upstream), { method: incoming.method }, (answer) => {
    answer.pipe(response.writeHead(answer.statusCode));
  });
  incoming.pipe(onward.on("error", () => response.destroy()));
}).listen(Number(port), "127.0.0.1", () => {
  if (process.env.PORT_FILE) writeFileSync(process.env.PORT_FILE, String(server.address().port));
});
