// Opens what every release stored, in both modes.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startCalibrationServer } from "../../calibration/server.ts";
import { sha256 } from "../../core/base/digest.ts";
import { VERSION } from "../../platform/base/version.ts";
import { ask } from "../../scripts/fixtures/answers.ts";
import { FILES, readFixture, releasedVersions, unpackDataFolder } from "../../scripts/fixtures/files.ts";
import { withDatabase } from "../../server/backends.ts";
import { clusterVariables, eventually, MODES, query, readMetric } from "../support/cluster/cluster.ts";
import { ended, startEmbedded } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";

async function restore(version, mode) {
  const dataDir = scratch();
  unpackDataFolder(version, dataDir);
  if (mode === "embedded") return { dataDir, environment: {} };
  const environment = await clusterVariables();
  cpSync(join(dataDir, "blobs"), environment.FRAMEGAUGE_BLOBS, { recursive: true });
  await query(environment.FRAMEGAUGE_DATABASE_URL, readFixture(version, FILES.dump).toString());
  return { dataDir: scratch(), environment };
}

async function untilEventsAreHandled({ url }) {
  for (const backlog of ["framegauge_outbox_events", "framegauge_kafka_lag_events"]) {
    await eventually(async () => expect(await readMetric(url, backlog)).toBe(0));
  }
}

describe.each(releasedVersions().flatMap((version) => MODES.map((mode) => [version, mode])))(
  "%s, %s",
  (version, mode) => {
    const { answers, unfinished } = JSON.parse(readFixture(version, FILES.expected), (_, value) =>
      // Some figures are computed when they are read, and their last digits depend on the version of Node.
      typeof value === "number" && !Number.isInteger(value) ? expect.closeTo(value, 8) : value,
    );
    let deployment;
    let platform;

    beforeAll(async () => {
      deployment = await restore(version, mode);
      platform = await startEmbedded(deployment);
    });
    afterAll(() => platform.stop());

    async function expectSameAnswers() {
      for (const { method, request, response: recorded } of answers) {
        // A page token is encrypted anew each time.
        const response = { ...recorded, ...(recorded.nextPageToken && { nextPageToken: expect.any(String) }) };
        expect(await ask(platform.api, method, request), `${method} ${JSON.stringify(request)}`).toMatchObject(
          response,
        );
      }
    }

    test("every list, report, verdict and trial reads as it did", async () => {
      const methods = answers.map(({ method }) => method);
      expect(methods).toEqual(expect.arrayContaining(["getReport", "getVerdict", "getSweepReport", "getComparison"]));
      await expectSameAnswers();
    });

    test("the frames that the model saw are there", async () => {
      const clips = answers
        .filter(({ method }) => method === "getTrial")
        .flatMap(({ response }) => response.manifest.clips);
      const hashes = new Set(clips.flatMap(({ frames }) => frames.map(({ hash }) => hash)));
      expect(hashes.size).toBeGreaterThan(0);
      for (const hash of hashes) {
        const chunks = [];
        for await (const { data } of platform.api.getFrame({ hash })) chunks.push(data);
        expect(sha256(Buffer.concat(chunks))).toBe(hash);
      }
    });

    // Only Postgres lets a second connection in while the platform runs.
    if (mode === "cluster") {
      test("its events, sent through Kafka again, are all handled and change nothing", async () => {
        const { sent } = JSON.parse(readFixture(version, FILES.events));
        const columns = [sent.map(({ topic }) => topic), sent.map(({ payload }) => payload)];
        const insert = `insert into platform.outbox (topic, payload)
        select topic, decode(payload, 'base64') from unnest($1::text[], $2::text[]) as sent (topic, payload)`;
        await query(deployment.environment.FRAMEGAUGE_DATABASE_URL, insert, columns);
        await untilEventsAreHandled(platform);
        expect(await query(deployment.environment.FRAMEGAUGE_DATABASE_URL, "select * from platform.parked")).toEqual(
          [],
        );
        await expectSameAnswers();
      });
    }

    test("the unfinished evaluation finishes, and asks for no reply twice", async () => {
      const { api } = platform;
      const { id, model, checkpoint, curve, figures } = unfinished;
      const server = await startCalibrationServer({ curve });
      onTestFinished(server.close);
      const { step, serving } = await api.getCheckpoint({ model, checkpoint });
      await api.createCheckpoint({
        model,
        name: checkpoint,
        step,
        serving: { ...serving, endpoints: [server.url] },
        skipSuite: true,
      });
      // The gateway must know of the move before it calls, since the old endpoint is no longer ours.
      await untilEventsAreHandled(platform);
      await api.setSpendingCap({ id });
      const { state, trials } = await ended(api, { id });
      expect(state).toBe("completed");
      expect(await api.getReport({ id })).toMatchObject({ complete: true, ...figures });
      // Eight stored calls are asked again, to see that the weights are the same.
      expect(await api.getUsage({ id })).toMatchObject({ calls: trials + 8 });
    });

    if (version === "0.1.0") {
      test("its choices are read again only when asked, and two readers are not mixed silently", async () => {
        const { api } = platform;
        expect((await api.getReport({ id: unfinished.id })).provenance.versions.reader).toBe("1 and 2");
        const stored = (await api.listComparisons({})).comparisons.find(
          (one) => one.baseline && !one.baseline.settings.metric,
        );
        const pair = { baseline: stored.baseline.evaluation, candidate: stored.candidate.evaluation };
        const warnings = async () =>
          (await api.createComparison(pair)).warnings.filter(({ reason }) => reason === "READERS_DIFFER");
        const rescore = async (id) => ended(api, await api.rescoreEvaluation({ id }));
        expect(await warnings()).toEqual([]);
        await rescore(pair.candidate);
        expect(await warnings()).toMatchObject([{ message: expect.stringContaining(`rescore ${pair.baseline}`) }]);
        await rescore(pair.baseline);
        expect(await warnings()).toEqual([]);
      });
    }

    if (version === VERSION) {
      test("once a newer version has migrated it, it is refused", async () => {
        await platform.stop();
        await withDatabase(deployment, (database) =>
          sql`insert into scorer.kysely_migration values ('999-from-the-future', '2999-01-01')`.execute(database),
        );
        await expect(startEmbedded(deployment)).rejects.toMatchObject({
          reason: "DATABASE_TOO_NEW",
          message: expect.stringContaining('"scorer"'),
        });
      });
    }
  },
);

test.each([
  [+1, "DATABASE_TOO_NEW"],
  [-1, "DATABASE_UNUSABLE"],
])("a data folder whose Postgres is %i major versions from ours is refused with %s", async (distance, reason) => {
  const dataDir = scratch();
  await (await startEmbedded({ dataDir })).stop();
  const file = join(dataDir, "database/PG_VERSION");
  const major = Number(readFileSync(file, "utf8")) + distance;
  writeFileSync(file, `${major}\n`);
  await expect(startEmbedded({ dataDir })).rejects.toMatchObject({
    reason,
    message: expect.stringContaining(`Postgres ${major}`),
  });
});
