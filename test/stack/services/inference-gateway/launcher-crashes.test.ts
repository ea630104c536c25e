import { expect, onTestFinished, test } from "vitest";
import { connectApi } from "../../../../client/rest.ts";
import { freePort } from "../../../../scripts/cluster/child.ts";
import { startCli } from "../../../support/cli.ts";
import { makeNumberedDataset } from "../../../support/data/numbered-dataset.ts";
import { evaluateWeights, isAlive, isGone, makeLaunchSite, writeLaunchers } from "../../../support/launchers.ts";
import { ended, startEmbedded } from "../../../support/platform.ts";
import { scratch } from "../../../support/scratch.ts";
import { holdAfter, serverForTest } from "../../../support/stand-ins/model-server.ts";
import { until } from "../../../support/until.ts";

const THREE_STARTS = { timeout: 600_000 };

test(
  "no server is left behind by SIGKILL and a restart, or by SIGTERM, and every evaluation completes",
  THREE_STARTS,
  async () => {
    const site = makeLaunchSite();
    const file = writeLaunchers({ process: { ...site.process, slots: 2 }, command: { ...site.command, slots: 2 } });
    const environment = { FRAMEGAUGE_LAUNCHERS_FILE: file, FRAMEGAUGE_DRAIN_SECONDS: "0.2", PATH: process.env.PATH };
    const [dataDir, port] = [scratch(), await freePort()];
    const serve = startCli(["serve", "--port", port, "--grpc-port", 0, "--data-dir", dataDir], { env: environment });
    onTestFinished(() => serve.child.kill("SIGKILL"));
    const { path, videos } = await makeNumberedDataset({ clips: 3, questions: 1 });
    await until(() => `${serve.output.stdout}${serve.output.stderr}`.includes("listening"));
    const { api, close } = connectApi(`http://127.0.0.1:${port}`, new AbortController().signal);
    onTestFinished(close);
    await api.createDataset({ path, videos });

    const runs = await Promise.all(
      ["process", "process", "command", "command"].map(async (launcher) => {
        const upstream = await serverForTest();
        const finish = holdAfter(upstream, 2);
        const weights = site.writeWeights(upstream, { fate: "deaf" });
        const evaluation = await evaluateWeights(api, { launcher, path: weights });
        await until(() => upstream.calls.length > 2);
        return { evaluation, finish, launches: () => site.launchesOf(weights) };
      }),
    );
    const [kept, orphaned, adopted, interrupted] = runs;
    const all = () => runs.flatMap(({ launches }) => launches());
    onTestFinished(() => {
      for (const pid of all()
        .flatMap((one) => [one.pid, one.worker])
        .filter(isAlive))
        process.kill(pid, "SIGKILL");
    });

    // One keeper dies with the platform, before either can act on the other's death.
    const [{ parent: keeper }] = orphaned.launches();
    process.kill(keeper, "SIGSTOP");
    serve.child.kill("SIGKILL");
    await serve.done;
    process.kill(keeper, "SIGKILL");
    await until(() => kept.launches().every(isGone));
    expect(all().map(isGone)).toEqual([true, false, false, false]);

    const restarted = await startEmbedded({ dataDir, environment });
    for (const { finish, evaluation } of [orphaned, adopted]) {
      finish();
      expect((await ended(restarted.api, evaluation)).state).toBe("completed");
    }
    await until(() => kept.launches().length === 2);
    await restarted.stop();
    expect(runs.map(({ launches }) => launches().length)).toEqual([2, 2, 1, 1]);
    await until(() => all().every(isGone));

    const last = await startEmbedded({ dataDir, environment });
    onTestFinished(last.stop);
    for (const { finish, evaluation } of [kept, interrupted]) {
      finish();
      expect(await ended(last.api, evaluation)).toMatchObject({ state: "completed", outcomes: { failed: 0 } });
    }
    await until(() => all().every(isGone));
  },
);
