import { FramegaugeError } from "../../../core/base/errors.ts";
import { checkOneWayToServe, type ResolvedServing, resolveServing } from "../../../core/evaluation/serving/serving.ts";
import type { RequireHost } from "../../../platform/config/host-rule.ts";
import { DEFAULT_TEAM } from "../../../platform/config/service-names.ts";
import type { Caller } from "../../../platform/rpc/contract.ts";
import type { CheckEndpointsRequest, EndpointCheck } from "../../../protos/types.ts";
import { connectServer } from "./connect.ts";
import type { HttpClient } from "./http-client.ts";
import type { ModelServer } from "./model-server.ts";
import type { Secrets } from "./secrets.ts";

/**
 * A checkpoint's endpoints, with its secrets filled in. Throws a FramegaugeError if the team may not use an endpoint or
 * a secret.
 */
export type Connect = (team: string, serving: ResolvedServing, withoutDefaultKey?: boolean) => ModelServer[];

export function connector(http: HttpClient, secrets: Secrets, requireHost: RequireHost): Connect {
  return (team, serving, withoutDefaultKey) => {
    for (const endpoint of serving.endpoints) requireHost(team, new URL(endpoint));
    const credentials = secrets(team, serving, withoutDefaultKey);
    return serving.endpoints.map((endpoint) =>
      connectServer(http, endpoint, serving, credentials, team === DEFAULT_TEAM),
    );
  };
}

/** Finds what would fail every call, without making any. */
export async function checkEndpoints(
  connect: Connect,
  request: CheckEndpointsRequest,
  { team, signal }: Caller,
): Promise<EndpointCheck> {
  let servers: ModelServer[];
  try {
    checkOneWayToServe(request.serving, request.weights);
    servers = connect(team, resolveServing(request.serving, request.model), request.withoutDefaultKey);
  } catch (error) {
    if (!(error instanceof FramegaugeError)) throw error;
    return { problems: error.problems.length > 0 ? error.problems : [{ message: error.message }], warnings: [] };
  }
  const answers = await Promise.all(
    servers.map(async ({ endpoint, identify }) => ({ endpoint, ...(await identify(signal)) })),
  );
  // A server that is only busy will take the calls later.
  const faults = answers.flatMap((one) =>
    "fault" in one && one.fault.kind !== "busy" ? { ...one, ...one.fault } : [],
  );
  const [serves] = answers.flatMap((one) => ("identity" in one ? one.identity.serves : []));
  const problems = faults.map(({ endpoint, message }) => ({ message: `${endpoint} ${message}` }));
  const mayComeUp = faults.length > 0 && faults.every(({ kind }) => ["away", "slow", "transient"].includes(kind));
  return { problems, warnings: [], serves, ...(mayComeUp && { mayComeUp }) };
}
