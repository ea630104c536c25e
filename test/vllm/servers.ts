import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { Child, freePort } from "../../scripts/cluster/child.ts";
import { runCli } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";

export const VLLM = join(PACKAGE_ROOT, "test/vllm/server/vllm");
export const MODELS = join(PACKAGE_ROOT, ".cache/vllm");

/** Real vLLM for the tests of a file or a `describe`. It serves the model as "m". */
export function realVllm(model, flags = [], variables = {}) {
  const server = { url: "", model: "m" };
  let child;
  beforeAll(async () => {
    const port = await freePort();
    server.url = `http://127.0.0.1:${port}/v1`;
    child = new Child({
      name: "vLLM",
      command: [VLLM, "serve", model, "--served-model-name=m", `--port=${port}`, ...flags],
      environment: { ...process.env, ...variables },
      log: join(scratch(), "vllm.log"),
      isReady: async () => (await fetch(`http://127.0.0.1:${port}/health`)).ok,
    });
    await child.start();
  });
  afterAll(() => child.stop());
  return server;
}

/** Passes everything on to the server, and keeps the bodies of the trials. */
async function recording({ url }) {
  const trials = [];
  const proxy = createServer(async (request, response) => {
    const body = await text(request);
    if (body.includes("Question")) trials.push(JSON.parse(body));
    const sent = { method: request.method, body: body || undefined, headers: { "content-type": "application/json" } };
    const answer = await fetch(new URL(request.url, url), sent);
    response.writeHead(answer.status).end(await answer.text());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    proxy.closeAllConnections();
    proxy.close();
  });
  return { url: `http://127.0.0.1:${proxy.address().port}/v1`, trials };
}

export async function doctor(server, ...flags) {
  const { stdout, code } = await runCli(["doctor", "--endpoint", server.url, "--model", "m", "--json", ...flags]);
  return { code, ...JSON.parse(stdout).endpoints[0] };
}

export async function run(server, { path, videos }, ...flags) {
  const { url, trials } = await recording(server);
  const data = ["--dataset", path, "--videos", videos, "--data-dir", scratch()];
  const ended = await runCli(["run", ...data, "--endpoint", url, "--model", "m", "--json", ...flags]);
  return { ...ended, trials, report: ended.stdout && JSON.parse(ended.stdout) };
}
