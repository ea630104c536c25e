import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chmod, mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { Child, freePort, tied } from "./child.ts";

const INSTALLED = "/usr/lib/postgresql";
/** Postgres refuses to run as root. */
const USER = "postgres";

export interface LocalPostgres {
  child: Child;
  url: string;
}

/** Debian's newest Postgres on a free loopback port. `settings` go into its configuration. */
export async function createPostgres(folder: string, settings: Record<string, string> = {}): Promise<LocalPostgres> {
  const [version = ""] = (await readdir(INSTALLED)).sort((a, b) => Number(b) - Number(a));
  const bin = (name: string): string => join(INSTALLED, version, "bin", name);
  const [home, port, password] = [join(folder, "postgres"), await freePort(), randomUUID()];
  const run = promisify(execFile);
  await mkdir(home, { mode: 0o700 });
  await writeFile(join(home, "password"), password);
  if (process.getuid?.() === 0) {
    await chmod(folder, 0o711);
    await run("chown", ["-R", USER, home]);
  }
  const data = join(home, "data");
  const init = ["-D", data, "-U", "framegauge", `--pwfile=${join(home, "password")}`, "--auth=scram-sha-256"];
  await run("setpriv", tied([bin("initdb"), ...init, "--encoding=UTF8", "--locale=C", "--no-sync"], USER), {
    cwd: "/",
  });

  const all = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", max_connections: 300, ...settings };
  const url = `postgres://framegauge:${password}@127.0.0.1:${port}/postgres`;
  const child = new Child({
    name: "Postgres",
    command: [
      bin("postgres"),
      "-D",
      data,
      ...Object.entries(all).flatMap(([name, value]) => ["-c", `${name}=${value}`]),
    ],
    user: USER,
    log: join(folder, "postgres.log"),
    stopSignal: "SIGINT",
    async isReady() {
      const client = new pg.Client(url);
      await client.connect();
      await client.end();
      return true;
    },
  });
  return { child, url };
}
