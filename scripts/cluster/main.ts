// `make cluster`
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { at } from "../../core/base/collections.ts";
import { messageOf } from "../../core/base/errors.ts";
import { startCluster } from "./cluster.ts";

const stop = new AbortController();
// make and tsx both pass Ctrl+C on, so it may come more than once.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());

console.log("Starting Kafka, Postgres and the five services…");
const { FRAMEGAUGE_PORT = "7400", ...inherited } = process.env;
const environment = Object.fromEntries(Object.entries(inherited).filter(([name]) => name.startsWith("FRAMEGAUGE_")));
const cluster = await startCluster({ port: Number(FRAMEGAUGE_PORT), environment }).catch((error) => {
  console.error(stop.signal.aborted ? "The cluster has stopped." : messageOf(error));
  process.exit(1);
});
const { url, grpcAddress } = at(cluster.replicas, 0);
const operator = join(cluster.folder, "operator.env");
await writeFile(operator, `export FRAMEGAUGE_DATABASE_URL=${cluster.postgres.url}\n`, { mode: 0o600 });
console.log(`
The cluster is up. REST: ${url}  gRPC: ${grpcAddress}
  Evaluate:  framegauge run --server ${url} …
  Operate:   . ${operator} && framegauge parked list
  Logs:      ${cluster.folder}/*.log
Ctrl+C stops it and deletes its data.`);

if (!stop.signal.aborted) await once(stop.signal, "abort");
await cluster.stop();
console.log("The cluster has stopped.");
