import { dirname } from "node:path";
import { expect, test } from "vitest";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { ended, SMALL, startEmbedded, startEvaluation } from "../support/platform.ts";
import { serverForTest } from "../support/stand-ins/model-server.ts";
import { receiverForTest, SIGNING_VARIABLES } from "../support/stand-ins/webhook-receiver.ts";
import { adminKeyOf, bootstrapKeys, clientsOf } from "../support/teams.ts";
import { until } from "../support/until.ts";

test("what was registered under wider lists is not called or opened under narrower ones", async () => {
  const [files, dropped, kept, receiver] = await Promise.all([
    makeNumberedDataset({ clips: 3, questions: 1 }),
    serverForTest({ answer: () => undefined }),
    serverForTest(),
    receiverForTest(),
  ]);
  async function withServer(dataDir, variables, work) {
    const environment = {
      ...SIGNING_VARIABLES,
      FRAMEGAUGE_BOOTSTRAP_KEYS: bootstrapKeys("default"),
      FRAMEGAUGE_DRAIN_SECONDS: "0.1",
      ...variables,
    };
    const platform = await startEmbedded({ dataDir, environment });
    const clients = clientsOf(platform);
    return work(clients.connect(adminKeyOf("default")), platform.dataDir).finally(() =>
      clients.close().then(platform.stop),
    );
  }

  const before = await withServer(
    undefined,
    { FRAMEGAUGE_DATASET_ROOTS: dirname(files.path) },
    async (api, dataDir) => {
      const { id: dataset } = await api.createDataset({ path: files.path, videos: files.videos });
      const webhook = await api.createWebhook({ url: receiver.url, secretEnv: "SIGNING" });
      const evaluation = await startEvaluation(api, { dataset, server: dropped });
      await until(() => dropped.calls.length > 0);
      return { dataDir, dataset, webhook, evaluation };
    },
  );

  const asked = () => dropped.calls.length + dropped.checks.length;
  const askedBefore = asked();
  const { origin } = new URL(kept.url);
  await withServer(
    before.dataDir,
    { FRAMEGAUGE_ENDPOINT_HOSTS: origin, FRAMEGAUGE_WEBHOOK_HOSTS: origin },
    async (api) => {
      expect((await ended(api, before.evaluation)).failure.reason).toBe("HOST_NOT_ALLOWED");
      const { id } = before.webhook;
      const attempt = await until(async () => (await api.listWebhookDeliveries({ id })).deliveries[0]?.attempts[0]);
      expect(attempt.failure).toContain("FRAMEGAUGE_WEBHOOK_HOSTS");

      const settings = { ...SMALL, frameWidth: 32 };
      const anew = await ended(api, await startEvaluation(api, { dataset: before.dataset, server: kept, settings }));
      expect(JSON.stringify(await api.listTrials({ id: anew.id }))).toContain("FRAMEGAUGE_DATASET_ROOTS");
    },
  );
  expect([asked(), receiver.requests.length, kept.calls.length]).toEqual([askedBefore, 0, 0]);
});
