import { expect, onTestFinished, test } from "vitest";
import { range } from "../../core/base/collections.ts";
import { newDeployment, readMetric } from "../support/cluster/cluster.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { evaluateWeights, isGone, makeLaunchSite, untilWaitingFor, writeLaunchers } from "../support/launchers.ts";
import { ended, startEmbedded } from "../support/platform.ts";
import { byContent, serverForTest } from "../support/stand-ins/model-server.ts";
import { until } from "../support/until.ts";

test("a replica that joins adopts a running server, and the two share the launcher's slots", async () => {
  const site = makeLaunchSite();
  const deployment = await newDeployment("cluster");
  deployment.environment.FRAMEGAUGE_LAUNCHERS_FILE = writeLaunchers({ jobs: { ...site.command, slots: 2 } });
  deployment.environment.PATH = process.env.PATH;
  let isAnswering = false;
  // A handover waits for the calls in flight, so these are turned away rather than held.
  const answer = (call) => (isAnswering ? byContent(call) : { status: 429, headers: { "retry-after": "1" }, body: {} });
  const upstreams = await Promise.all(range(3).map(() => serverForTest({ answer })));
  const paths = upstreams.map((upstream) => site.writeWeights(upstream));
  const first = await startEmbedded(deployment);
  onTestFinished(first.stop);
  const { api } = first;
  const { path, videos } = await makeNumberedDataset({ clips: 3, questions: 1 });
  await api.createDataset({ path, videos });
  const start = (weights) =>
    evaluateWeights(api, { launcher: "jobs", path: weights }, { serving: { maxAttempts: 20 } });
  const running = await Promise.all(paths.slice(0, 2).map(start));
  await until(() => upstreams.slice(0, 2).every(({ calls }) => calls.length > 0));

  const second = await startEmbedded(deployment);
  onTestFinished(second.stop);
  await until(() => readMetric(second.url, "framegauge_jobs_running", { labels: ['worker="lane"'] }));
  const queued = await start(paths[2]);
  await untilWaitingFor(api, queued, "(2 ahead)");
  expect(site.launchesOf(...paths).map(isGone)).toEqual([false, false]);

  isAnswering = true;
  for (const evaluation of [...running, queued]) expect((await ended(api, evaluation)).state).toBe("completed");
  expect(site.launchesOf(...paths)).toHaveLength(3);
  await until(() => site.launchesOf(...paths).every(isGone));
});
