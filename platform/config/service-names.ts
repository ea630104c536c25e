import type { Services } from "../../protos/types.ts";

/** The team that owns everything on a server without keys. */
export const DEFAULT_TEAM = "default";

/** The services that other services call, and the gRPC service that each offers. */
export const PEERS = {
  "context-builder": "ContextBuilderService",
  "inference-gateway": "InferenceGatewayService",
  scorer: "ScorerService",
  reporting: "ReportingService",
} as const satisfies Record<string, keyof Services>;

export type PeerName = keyof typeof PEERS;

export type ServiceName = "api" | PeerName;

export const SERVICE_NAMES = ["api", ...Object.keys(PEERS)] as ServiceName[];

export function schemaOf(service: string): string {
  return service.replace("-", "_");
}
