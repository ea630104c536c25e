// The example launcher on real Slurm, on loopback. Its `vllm` is a small stand-in server.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readSettingsFile } from "../../platform/config/settings-file.ts";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { Child, freePort } from "../../scripts/cluster/child.ts";
import { launchersFileSchema } from "../../services/inference-gateway/launch/definitions.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import {
  AWKWARD_NAME,
  evaluateWeights,
  makeLaunchSite,
  untilWaitingFor,
  writeLaunchers,
} from "../support/launchers.ts";
import { ended, startEmbedded } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";
import { holdAfter, serverForTest } from "../support/stand-ins/model-server.ts";
import { until } from "../support/until.ts";

const EXAMPLES = join(PACKAGE_ROOT, "examples/launchers");
const [folder, site] = [scratch(), makeLaunchSite()];
const environment = { PATH: `${folder}:${process.env.PATH}:/usr/sbin`, SLURM_CONF: join(folder, "slurm.conf") };
const slurm = async (command, ...args) =>
  (await promisify(execFile)(command, args, { env: environment, cwd: folder })).stdout.trim();
const jobs = () => slurm("squeue", "--all", "--noheader", "--format=%A");
let daemons;
let platform;
let api;

async function startSlurm() {
  const { username } = userInfo();
  writeFileSync(join(folder, "gres.conf"), "Name=gpu File=/dev/null\n");
  writeFileSync(
    environment.SLURM_CONF,
    `ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=${await freePort()}
SlurmdPort=${await freePort()}
SlurmUser=${username}
SlurmdUser=${username}
StateSaveLocation=${scratch()}
SlurmdSpoolDir=${scratch()}
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/slurmd.pid
AuthType=auth/none
CredType=cred/none
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
ReturnToService=2
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=70000 Gres=gpu:1
PartitionName=main Nodes=localhost Default=YES Hidden=YES
PartitionName=short Nodes=localhost MaxTime=10
PartitionName=urgent Nodes=localhost PriorityTier=9
`,
  );
  const daemon = (command, isReady) =>
    new Child({ name: command[0], command, environment, log: join(folder, `${command[0]}.log`), isReady });
  daemons = [
    daemon(["slurmctld", "-D"], async () => (await slurm("scontrol", "ping")).includes("UP")),
    daemon(["slurmd", "-D", "-N", "localhost"], async () => (await slurm("sinfo", "-h", "-o%T")) === "idle"),
  ];
  for (const one of daemons) await one.start();
}

beforeAll(async () => {
  await startSlurm();
  const server = `"${process.execPath}" "${PACKAGE_ROOT}/test/support/weights-server.mjs"`;
  writeFileSync(join(folder, "vllm"), `#!/bin/sh\nexec ${server} "$6" "$4" "$2"\n`, { mode: 0o755 });
  const { launchers } = await readSettingsFile(join(EXAMPLES, "launchers.yaml"), launchersFileSchema);
  const example = JSON.parse(JSON.stringify(launchers.slurm).replaceAll("/opt/framegauge", EXAMPLES));
  const main = { ...example, ...site.common, pollSeconds: 0.5, env: { ...site.command.env, LOGS: folder } };
  const file = writeLaunchers({ main, short: { ...main, env: { ...main.env, SBATCH_PARTITION: "short" } } });
  platform = await startEmbedded({ environment: { ...environment, FRAMEGAUGE_LAUNCHERS_FILE: file } });
  ({ api } = platform);
  const { path, videos } = await makeNumberedDataset({ clips: 3, questions: 1 });
  await api.createDataset({ path, videos });
});
afterAll(async () => {
  await platform?.stop();
  for (const one of daemons.toReversed()) await one.stop();
});

const released = () => until(async () => (await jobs()) === "");

test("a refused launch is tried again, runs in a hidden partition, and gives its GPU back", async () => {
  await slurm("scontrol", "update", "PartitionName=main", "State=INACTIVE");
  const path = site.writeWeights(await serverForTest(), { name: AWKWARD_NAME });
  const evaluation = await evaluateWeights(api, { launcher: "main", path });
  await untilWaitingFor(api, evaluation, "partition not available");
  await slurm("scontrol", "update", "PartitionName=main", "State=UP");
  expect(await ended(api, evaluation)).toMatchObject({ state: "completed", outcomes: { failed: 0 } });
  expect(site.launchesOf(path).map(({ env }) => env.SLURM_JOB_PARTITION)).toEqual(["main"]);
  await released();
});

test("a partition that is down is waited for", async () => {
  await slurm("scontrol", "update", "PartitionName=main", "State=DOWN");
  const evaluation = await evaluateWeights(api, { launcher: "main", path: site.writeWeights(await serverForTest()) });
  await untilWaitingFor(api, evaluation, "PartitionDown");
  await slurm("scontrol", "update", "PartitionName=main", "State=UP");
  expect((await ended(api, evaluation)).state).toBe("completed");
  await released();
});

test("a job that can never start is not waited on", async () => {
  const evaluation = await evaluateWeights(api, { launcher: "short", path: site.writeWeights({}) });
  const { failure } = await ended(api, evaluation);
  expect(failure).toEqual({ reason: "LAUNCH_FAILED", message: expect.stringContaining("(PartitionTimeLimit)") });
  await released();
});

test.each([
  ["was cancelled", (id) => slurm("scancel", id)],
  ["reached its time limit", (id) => slurm("scontrol", "update", `JobId=${id}`, "EndTime=now+1")],
  ["was pre-empted", () => slurm("sbatch", "--partition=urgent", "--exclusive", "--wrap=true")],
])("the failure says that the job %s", async (words, end) => {
  const upstream = await serverForTest();
  holdAfter(upstream, 2);
  const evaluation = await evaluateWeights(api, { launcher: "main", path: site.writeWeights(upstream) });
  await until(() => upstream.calls.length > 2);
  await end(await jobs());
  const { failure } = await ended(api, evaluation);
  expect(failure).toEqual({ reason: "SERVER_DIED", message: expect.stringContaining(`the job ${words}`) });
  await released();
});
