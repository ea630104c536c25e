import { onTestFinished } from "vitest";
import { resolveServing } from "../../../../../core/evaluation/serving/serving.ts";
import { generationOf } from "../../../../../core/protocols/common/settings.ts";
import { resolveSettings } from "../../../../../core/protocols/settings.ts";
import { typicalLargestTrial } from "../../../../../core/protocols/typical-trial.ts";
import { runPreflight } from "../../../../../services/inference-gateway/preflight/preflight.ts";
import { connectServer } from "../../../../../services/inference-gateway/servers/connect.ts";
import { HttpClient } from "../../../../../services/inference-gateway/servers/http-client.ts";

export const TINY = { frameWidth: 32, frameHeight: 24 };
export const signal = new AbortController().signal;

export const vllm = (context = 1_000_000) => ({ listed: { owned_by: "vllm", max_model_len: context } });

/** Preflight over the gateway's own connection, by default for the paper's 10 clips of 6 frames. */
export async function preflightOf({ url, model }, { interleaved, frameSizesVary, acceptedFaults, ...given } = {}) {
  const http = new HttpClient();
  onTestFinished(() => http.close());
  const serving = resolveServing({ endpoints: [url] }, model);
  const connection = connectServer(http, url, serving, { headers: {}, redact: (text) => text }, true);
  const settings = resolveSettings(given.budgets ? { protocol: "budget", ...given } : { ...TINY, ...given });
  const subject = {
    endpoint: url,
    server: (await connection.identify(signal)).identity,
    servedModel: model,
    largestTrial: { ...typicalLargestTrial(settings), interleaved, frameSizesVary },
    generation: generationOf(settings),
    ask: (request) => connection.ask(request, signal),
    inspect: () => connection.inspect(signal),
    renderPrompt: (request) => connection.renderPrompt(request, signal),
    acceptedFaults,
    signal,
  };
  return { ...(await runPreflight(subject)), subject };
}

/** Each fault and warning that the requests found. Those of the profile alone, and of times, have their own tests. */
export function findingsOf({ checks }) {
  return checks
    .filter(({ name, reason }) => reason && !["settings", "times"].includes(name))
    .map((one) => `${one.result} ${one.reason}`);
}

export const checkOf = ({ checks }, name) => checks.find((check) => check.name === name);
