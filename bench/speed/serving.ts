import { join } from "node:path";
import type { Api } from "../../client/methods.ts";
import { connectApi } from "../../client/rest.ts";
import type { Evaluation, Settings } from "../../protos/types.ts";
import { Child, freePort } from "../../scripts/cluster/child.ts";
import { FRAMEGAUGE } from "./commands.ts";
import { type BenchServer, MODEL } from "./server.ts";

/** `framegauge serve`, with its data in the folder. */
export async function withFramegauge<T>(folder: string, use: (api: Api, url: string) => Promise<T>): Promise<T> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const child = new Child({
    name: "framegauge",
    command: [...FRAMEGAUGE, "serve", `--port=${port}`, "--grpc-port=0", `--data-dir=${join(folder, "data")}`],
    environment: process.env,
    log: join(folder, "log"),
    isReady: async () => (await fetch(`${url}/readyz`)).ok,
  });
  await child.start();
  const { api, close } = connectApi(url);
  return use(api, url).finally(() => close().then(() => child.stop()));
}

export async function evaluate(
  api: Api,
  { url }: BenchServer,
  checkpoint: string,
  dataset: string,
  settings: Settings,
): Promise<Evaluation> {
  await api.createCheckpoint({ model: MODEL, name: checkpoint, serving: { endpoints: [url], concurrency: 32 } });
  let latest = await api.createEvaluation({ model: MODEL, checkpoint, dataset, settings, skipPreflight: true });
  for await (latest of api.watchEvaluation({ id: latest.id }));
  if (latest.state !== "completed" || latest.outcomes.failed > 0) throw new Error(JSON.stringify(latest));
  return latest;
}
