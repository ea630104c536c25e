import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { Child, freePort } from "../../scripts/cluster/child.ts";
import { outputOf } from "./release-tools.ts";
import { scratch } from "./scratch.ts";

export function filesIn(folder) {
  return readdirSync(join(PACKAGE_ROOT, folder)).map((name) => join(PACKAGE_ROOT, folder, name));
}

export const RULE_FILES = filesIn("deploy/prometheus/rules");

export const readYaml = (path) => parse(readFileSync(path, "utf8"));

export function committedDashboards() {
  return filesIn("deploy/grafana/dashboards").map((path) => JSON.parse(readFileSync(path, "utf8")));
}

export const promtool = (args, input) => outputOf("promtool", args, { input });

/** A real Prometheus on loopback, with the shipped rules. It runs one scrape job, every two seconds. */
export async function startPrometheus(job, { token, program = "prometheus" }) {
  const folder = scratch();
  writeFileSync(join(folder, "token"), token);
  const config = {
    global: { scrape_interval: "2s", evaluation_interval: "1s" },
    rule_files: RULE_FILES,
    scrape_configs: [{ ...job, authorization: { credentials_file: join(folder, "token") } }],
  };
  writeFileSync(join(folder, "config"), JSON.stringify(config));
  const address = `127.0.0.1:${await freePort()}`;
  const child = new Child({
    name: "Prometheus",
    command: [
      program,
      `--config.file=${folder}/config`,
      `--storage.tsdb.path=${folder}/data`,
      `--web.listen-address=${address}`,
    ],
    environment: { PATH: process.env.PATH },
    log: join(folder, "log"),
    stopSignal: "SIGKILL",
    isReady: async () => (await fetch(`http://${address}/-/ready`)).ok,
  });
  await child.start();

  async function get(path, parameters = {}) {
    const response = await fetch(`http://${address}/api/v1/${path}?${new URLSearchParams(parameters)}`);
    const { data, error } = await response.json();
    if (error) throw new Error(`${JSON.stringify(parameters)}: ${error}`);
    return data;
  }

  /** Each series' labels, with its present `value`. */
  async function query(expression) {
    const { result } = await get("query", { query: expression });
    return result.map(({ metric, value }) => ({ ...metric, value: Number(value[1]) }));
  }

  return { get, query, stop: () => child.stop() };
}
