import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeProcess } from "../../services/inference-gateway/launch/launchers/process-identity.ts";
import { scratch } from "./scratch.ts";
import { until } from "./until.ts";

export const TINY = { positions: 2, framesPerClip: 1, frameWidth: 64, frameHeight: 48 };
export const AWKWARD_NAME = `-x "a b" 'c' $(touch pwned) $& {name}`;

/** A root for weights, and definitions of launchers that run weights-server.mjs on them. */
export function makeLaunchSite() {
  const [root, jobs] = [realpathSync(scratch()), scratch()];
  const journal = join(jobs, "journal");
  const common = { roots: { default: [root] }, pollSeconds: 0.2 };
  const env = { JOURNAL: journal, JOBS: jobs, NODE: process.execPath, GPU: "{slot}" };
  const scheduler = (verb) => ["sh", join(import.meta.dirname, "scheduler.sh"), verb, "{name}", "{path}"];
  const server = [process.execPath, join(import.meta.dirname, "weights-server.mjs"), "{port}", "{name}", "{path}"];
  const entries = () => (existsSync(journal) ? readFileSync(journal, "utf8").split("\n").slice(0, -1) : []);
  let made = 0;
  return {
    root,
    jobs,
    common,
    process: { kind: "process", ...common, env, command: server, stopSeconds: 0.5 },
    command: {
      kind: "command",
      ...common,
      env,
      ...Object.fromEntries(["start", "status", "stop", "log"].map((verb) => [verb, scheduler(verb)])),
    },
    writeWeights(upstream, { fate, name = "weights" } = {}) {
      const path = join(root, String(++made), name);
      mkdirSync(path, { recursive: true });
      writeFileSync(join(path, "config.json"), JSON.stringify({ upstream: upstream.url, fate }));
      return path;
    },
    /** The servers that were started on any of these weights, in order. */
    launchesOf: (...paths) =>
      entries()
        .map((line) => JSON.parse(line))
        .filter(({ weights }) => paths.includes(weights)),
  };
}

export function writeLaunchers(launchers) {
  const file = join(scratch(), "launchers.json");
  writeFileSync(file, JSON.stringify({ launchers }));
  return file;
}

export const isAlive = (pid) => describeProcess(pid) !== undefined;
export const isGone = ({ pid, worker }) => !isAlive(pid) && !isAlive(worker);

let checkpoints = 0;

export async function evaluateWeights(api, weights, { serving, spendingCap } = {}) {
  const checkpoint = `weights-${++checkpoints}`;
  await api.createCheckpoint({ model: "m", name: checkpoint, weights, serving });
  return api.createEvaluation({ model: "m", checkpoint, dataset: "numbered", settings: TINY, spendingCap });
}

export function untilWaitingFor(api, { id }, words) {
  return until(async () => {
    const { waitingFor, failure } = await api.getEvaluation({ id });
    if (failure) throw new Error(failure.message);
    return waitingFor?.includes(words);
  });
}
