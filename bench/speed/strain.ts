import { setTimeout as pause } from "node:timers/promises";
import { at, range } from "../../core/base/collections.ts";
import { atMost, type Finding, type Measure, withServers } from "./measure.ts";
import { evaluate, withFramegauge } from "./serving.ts";
import { drawWorkload, SMALL_FRAMES } from "./workload.ts";

/** 20,000 items at 10 positions. */
const TIMES_THE_USUAL = 17;
const WATCHERS = 990;

export const strain: Measure = async ({ folder, scale }) => {
  const {
    dataset: path,
    videos,
    trials,
  } = await drawWorkload(folder, { scale: TIMES_THE_USUAL * scale, size: SMALL_FRAMES });
  const settings = { framesPerClip: 1, frameWidth: SMALL_FRAMES.width, frameHeight: SMALL_FRAMES.height };
  return withServers(1, { slots: 32, discards: true }, (servers) =>
    withFramegauge(folder, async (api, url) => {
      const findings: Finding[] = [];
      async function probed<T>(doing: string, work: Promise<T>): Promise<T> {
        let [longest, isDone] = [0, false];
        const began = performance.now();
        const ended = work.finally(() => {
          isDone = true;
        });
        while (!isDone) {
          const asked = performance.now();
          await (await fetch(`${url}/healthz`)).text();
          longest = Math.max(longest, performance.now() - asked);
          await Promise.race([pause(50), ended]);
        }
        const took = `in ${((performance.now() - began) / 1000).toFixed(0)} s`;
        findings.push(atMost(`Longest wait for /healthz in seconds, while ${doing}`, 1, longest / 1000, took));
        return ended;
      }
      const { id: dataset } = await probed("the dataset is registered", api.createDataset({ path, videos }));
      await probed(
        "2 million trials are estimated",
        api.estimateEvaluation({ dataset, settings: { ...settings, positions: 100 } }),
      );
      const running = evaluate(api, at(servers, 0), "first", dataset, settings);
      const { id } = await probed(`${trials.toLocaleString("en-US")} trials are planned, asked and scored`, running);
      const drain = async (stream: AsyncIterable<unknown>): Promise<void> => {
        for await (const _ of stream);
      };
      await probed("they are exported", drain(api.exportResults({ id })));

      await api.createCheckpoint({ model: "waiting", name: "offline", serving: { offline: true } });
      const waiting = await api.createEvaluation({
        model: "waiting",
        checkpoint: "offline",
        dataset,
        settings: { ...settings, limitClips: 1 },
      });
      const watching = Promise.all(range(WATCHERS).map(() => drain(api.watchEvaluation({ id: waiting.id }))));
      await pause(3000);
      await probed(
        `${WATCHERS} streams watch one evaluation`,
        pause(5000)
          .then(() => api.cancelEvaluation({ id: waiting.id }))
          .then(() => watching),
      );
      return findings;
    }),
  );
};
