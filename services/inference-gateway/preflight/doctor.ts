import { refuseUnknownPlaceholders } from "../../../core/evaluation/prompt.ts";
import { resolveServing } from "../../../core/evaluation/serving/serving.ts";
import { generationOf } from "../../../core/protocols/common/settings.ts";
import { resolveSettings } from "../../../core/protocols/settings.ts";
import { typicalLargestTrial } from "../../../core/protocols/typical-trial.ts";
import { untilAborted } from "../../../platform/base/waiting.ts";
import { DEFAULT_TEAM } from "../../../platform/config/service-names.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { DiagnoseEndpointsRequest, Diagnosis, Preflight } from "../../../protos/types.ts";
import { FatalFault, ReplicaPool } from "../routing/pool.ts";
import type { Replica } from "../routing/replica.ts";
import { type Connect, connector } from "../servers/endpoint-check.ts";
import { HttpClient } from "../servers/http-client.ts";
import { environmentSecrets } from "../servers/secrets.ts";
import { preflightReplica } from "./pool-preflight.ts";
import { compareReplicas } from "./replica-check.ts";
import { fault, summarise } from "./results.ts";

/** For the machine's own user, who may name any host and any of its variables. */
export async function diagnoseAlone(
  request: DiagnoseEndpointsRequest,
  environment: Record<string, string | undefined>,
  signal: AbortSignal,
): Promise<Diagnosis> {
  const http = new HttpClient();
  const anything = (): boolean => true;
  const connect = connector(http, environmentSecrets(environment, anything), anything);
  try {
    return await diagnoseEndpoints(connect, request, { team: DEFAULT_TEAM, signal });
  } finally {
    http.close();
  }
}

/** Preflight without an evaluation. It stores nothing, and reports an unreachable endpoint instead of waiting. */
export async function diagnoseEndpoints(
  connect: Connect,
  request: DiagnoseEndpointsRequest,
  { team, signal }: Pick<Caller, "team" | "signal">,
): Promise<Diagnosis> {
  const settings = resolveSettings(request.settings);
  refuseUnknownPlaceholders(settings);
  const serving = { ...resolveServing(request.serving, request.model), outageSeconds: 0 };
  const largestTrial = typicalLargestTrial(settings);
  const options = { largestTrial, generation: generationOf(settings), skipPreflight: false };
  const pool = new ReplicaPool(connect(team, serving), serving);

  async function diagnose(replica: Replica): Promise<Preflight> {
    let cause: { reason: string; message: string } = {
      reason: "UNREACHABLE",
      message: "It went away during the checks.",
    };
    try {
      const preflight = await preflightReplica(pool, replica, { ...options, waiting: signal, sending: signal });
      if (preflight.server) return preflight;
    } catch (error) {
      if (!(error instanceof FatalFault)) throw error;
      cause = error;
    }
    if (replica.fault)
      cause = { reason: replica.fault.reason, message: `It is not fit for calls: ${replica.fault.message}.` };
    return { endpoint: replica.server.endpoint, ...summarise([fault("model", cause.reason, cause.message)]) };
  }

  try {
    await untilAborted(pool.open(), signal);
    const endpoints = compareReplicas(await Promise.all(pool.replicas.map(diagnose)), serving);
    return { healthy: endpoints.every(({ faults }) => faults.length === 0), largestTrial, endpoints };
  } finally {
    pool.close();
  }
}
