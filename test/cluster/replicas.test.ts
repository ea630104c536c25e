import { expect, onTestFinished, test } from "vitest";
import { range } from "../../core/base/collections.ts";
import { pause } from "../../core/base/retry.ts";
import { eventually, isTrial, newDeployment, readMetric } from "../support/cluster/cluster.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { ended, startEmbedded, startEvaluation } from "../support/platform.ts";
import { byContent, startModelServer } from "../support/stand-ins/model-server.ts";

const CONCURRENCY = 2;
const TRIALS = 400;

test("checkpoints spread over replicas that join, and return when they leave, with no call repeated or beyond the bound", async () => {
  const deployment = await newDeployment("cluster");
  const startReplica = async () => {
    const replica = await startEmbedded(deployment);
    onTestFinished(replica.stop);
    return replica;
  };
  const lanes = (...replicas) =>
    Promise.all(replicas.map(({ url }) => readMetric(url, "framegauge_jobs_running", { labels: ['"lane"'] })));
  let replyMs = 1000;
  const answer = (call) => (isTrial(call) ? pause(replyMs).then(() => byContent(call)) : "A");

  const first = await startReplica();
  const { api } = first;
  const { path, videos } = await makeNumberedDataset({ questions: 25 });
  const { id: dataset } = await api.createDataset({ path, videos });
  const servers = await Promise.all(range(3).map(() => startModelServer({ answer })));
  onTestFinished(() => Promise.all(servers.map(({ close }) => close())));
  const evaluations = await Promise.all(
    servers.map((server) => startEvaluation(api, { dataset, server, serving: { concurrency: CONCURRENCY } })),
  );
  await eventually(async () => expect(await lanes(first)).toEqual([3]));

  const [second, third] = await Promise.all([startReplica(), startReplica()]);
  await eventually(async () => expect(await lanes(first, second, third)).toEqual([1, 1, 1]));
  await Promise.all([second.stop(), third.stop()]);
  await eventually(async () => expect(await lanes(first)).toEqual([3]));

  replyMs = 0;
  for (const evaluation of evaluations) expect(await ended(api, evaluation)).toMatchObject({ state: "completed" });
  for (const { calls, mostInFlight } of servers) {
    expect(calls.filter(isTrial)).toHaveLength(TRIALS);
    expect(mostInFlight).toBe(CONCURRENCY);
  }
});
