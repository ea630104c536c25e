import type protobuf from "protobufjs";
import { lowerFirst, serviceType } from "./schema.ts";
import type { FramegaugeService, Role } from "./types.ts";

export type ApiMethod = keyof FramegaugeService;

/** Lowest first. Each role includes the roles before it. */
export const ROLES: readonly Role[] = ["read", "write", "admin"];

export interface Route {
  verb: "GET" | "POST" | "PUT" | "DELETE";
  /** Each `{name}` is a field of the request. Its other fields go in the body, or else in the query. */
  path: string;
  /** The lowest role that may call it, on REST and gRPC alike. */
  role: Role;
  /** It answers 201 and honours an Idempotency-Key. */
  creates?: true;
}

/** Where REST offers each method of the public API. The server, the OpenAPI document and the client all read this. */
export const ROUTES: Record<ApiMethod, Route> = {
  findMissingUploads: { verb: "POST", path: "/v1/uploads/missing", role: "write" },
  uploadFile: { verb: "PUT", path: "/v1/uploads/{sha256}", role: "write" },
  createDataset: { verb: "POST", path: "/v1/datasets", role: "write", creates: true },
  checkDataset: { verb: "POST", path: "/v1/datasets/check", role: "write" },
  getDataset: { verb: "GET", path: "/v1/datasets/{id}", role: "read" },
  listDatasets: { verb: "GET", path: "/v1/datasets", role: "read" },
  createProbeBuild: { verb: "POST", path: "/v1/probe-builds", role: "write", creates: true },
  getProbeBuild: { verb: "GET", path: "/v1/probe-builds/{id}", role: "read" },
  listProbeBuilds: { verb: "GET", path: "/v1/probe-builds", role: "read" },
  cancelProbeBuild: { verb: "POST", path: "/v1/probe-builds/{id}/cancel", role: "write" },
  listProbeDrops: { verb: "GET", path: "/v1/probe-builds/{id}/drops", role: "read" },
  listProbeCandidates: { verb: "GET", path: "/v1/probe-builds/{id}/candidates", role: "read" },
  reviewProbeCandidate: { verb: "POST", path: "/v1/probe-builds/{id}/candidates/{candidate}/review", role: "write" },
  exportProbeSheet: { verb: "GET", path: "/v1/probe-builds/{id}/sheet", role: "read" },
  importProbeSheet: { verb: "POST", path: "/v1/probe-builds/{id}/sheet", role: "write" },
  exportProbeDataset: { verb: "GET", path: "/v1/probe-builds/{id}/dataset", role: "read" },
  createProbeDataset: { verb: "POST", path: "/v1/probe-builds/{id}/dataset", role: "write", creates: true },
  createModel: { verb: "POST", path: "/v1/models", role: "write", creates: true },
  getModel: { verb: "GET", path: "/v1/models/{model}", role: "read" },
  listModels: { verb: "GET", path: "/v1/models", role: "read" },
  setSuite: { verb: "PUT", path: "/v1/models/{model}/suite", role: "write" },
  getSuite: { verb: "GET", path: "/v1/models/{model}/suite", role: "read" },
  createCheckpoint: { verb: "POST", path: "/v1/models/{model}/checkpoints", role: "write", creates: true },
  getCheckpoint: { verb: "GET", path: "/v1/models/{model}/checkpoints/{checkpoint}", role: "read" },
  listCheckpoints: { verb: "GET", path: "/v1/models/{model}/checkpoints", role: "read" },
  getVerdict: { verb: "GET", path: "/v1/models/{model}/checkpoints/{checkpoint}/verdict", role: "read" },
  watchVerdict: { verb: "GET", path: "/v1/models/{model}/checkpoints/{checkpoint}/verdict/events", role: "read" },
  getHistory: { verb: "GET", path: "/v1/models/{model}/history", role: "read" },
  discardReplies: { verb: "POST", path: "/v1/models/{model}/checkpoints/{checkpoint}/discard-replies", role: "write" },
  checkEndpoints: { verb: "POST", path: "/v1/endpoints/check", role: "write" },
  diagnoseEndpoints: { verb: "POST", path: "/v1/endpoints/diagnose", role: "write" },
  estimateEvaluation: { verb: "POST", path: "/v1/evaluations/estimate", role: "read" },
  createEvaluation: { verb: "POST", path: "/v1/evaluations", role: "write", creates: true },
  getEvaluation: { verb: "GET", path: "/v1/evaluations/{id}", role: "read" },
  listEvaluations: { verb: "GET", path: "/v1/evaluations", role: "read" },
  watchEvaluation: { verb: "GET", path: "/v1/evaluations/{id}/events", role: "read" },
  cancelEvaluation: { verb: "POST", path: "/v1/evaluations/{id}/cancel", role: "write" },
  retryEvaluation: { verb: "POST", path: "/v1/evaluations/{id}/retry", role: "write" },
  rescoreEvaluation: { verb: "POST", path: "/v1/evaluations/{id}/rescore", role: "write" },
  setSpendingCap: { verb: "PUT", path: "/v1/evaluations/{id}/spending-cap", role: "write" },
  getUsage: { verb: "GET", path: "/v1/evaluations/{id}/usage", role: "read" },
  getReport: { verb: "GET", path: "/v1/evaluations/{id}/report", role: "read" },
  renderReport: { verb: "GET", path: "/v1/evaluations/{id}/report.html", role: "read" },
  exportResults: { verb: "GET", path: "/v1/evaluations/{id}/results", role: "read" },
  getValidation: { verb: "GET", path: "/v1/evaluations/{id}/validation", role: "read" },
  exportSubset: { verb: "GET", path: "/v1/evaluations/{id}/subset", role: "read" },
  exportLabels: { verb: "GET", path: "/v1/evaluations/{id}/labels", role: "read" },
  matchEvaluations: { verb: "POST", path: "/v1/evaluations/match", role: "read" },
  listTrials: { verb: "GET", path: "/v1/evaluations/{id}/trials", role: "read" },
  getGrid: { verb: "GET", path: "/v1/evaluations/{id}/grid", role: "read" },
  getTrial: { verb: "GET", path: "/v1/evaluations/{id}/trials/{trial}", role: "read" },
  getFrame: { verb: "GET", path: "/v1/frames/{hash}", role: "read" },
  getAudit: { verb: "GET", path: "/v1/evaluations/{id}/audit", role: "read" },
  renderAudit: { verb: "GET", path: "/v1/evaluations/{id}/audit.html", role: "read" },
  exportCases: { verb: "GET", path: "/v1/evaluations/{id}/cases", role: "read" },
  getContactSheet: { verb: "GET", path: "/v1/evaluations/{id}/trials/{trial}/contact-sheet", role: "read" },
  rerunEvaluation: { verb: "POST", path: "/v1/evaluations/{id}/rerun", role: "write", creates: true },
  exportRequests: { verb: "GET", path: "/v1/evaluations/{id}/requests", role: "write" },
  importReplies: { verb: "POST", path: "/v1/evaluations/{id}/replies", role: "write" },
  explainEvaluation: { verb: "POST", path: "/v1/evaluations/{id}/explain", role: "write", creates: true },
  estimateExplanation: { verb: "POST", path: "/v1/evaluations/{id}/explain/estimate", role: "read" },
  createComparison: { verb: "POST", path: "/v1/comparisons", role: "write", creates: true },
  getComparison: { verb: "GET", path: "/v1/comparisons/{id}", role: "read" },
  listComparisons: { verb: "GET", path: "/v1/comparisons", role: "read" },
  estimateSweep: { verb: "POST", path: "/v1/sweeps/estimate", role: "read" },
  createSweep: { verb: "POST", path: "/v1/sweeps", role: "write", creates: true },
  getSweep: { verb: "GET", path: "/v1/sweeps/{id}", role: "read" },
  listSweeps: { verb: "GET", path: "/v1/sweeps", role: "read" },
  cancelSweep: { verb: "POST", path: "/v1/sweeps/{id}/cancel", role: "write" },
  getSweepReport: { verb: "GET", path: "/v1/sweeps/{id}/report", role: "read" },
  renderSweepReport: { verb: "GET", path: "/v1/sweeps/{id}/report.html", role: "read" },
  getLeaderboard: { verb: "GET", path: "/v1/leaderboard", role: "read" },
  deleteEvaluation: { verb: "DELETE", path: "/v1/evaluations/{id}", role: "write" },
  deleteSweep: { verb: "DELETE", path: "/v1/sweeps/{id}", role: "write" },
  deleteCheckpoint: { verb: "DELETE", path: "/v1/models/{model}/checkpoints/{checkpoint}", role: "write" },
  deleteModel: { verb: "DELETE", path: "/v1/models/{model}", role: "write" },
  deleteDataset: { verb: "DELETE", path: "/v1/datasets/{id}", role: "write" },
  deleteProbeBuild: { verb: "DELETE", path: "/v1/probe-builds/{id}", role: "write" },
  collectStorage: { verb: "POST", path: "/v1/storage/collect", role: "write" },
  createWebhook: { verb: "POST", path: "/v1/webhooks", role: "write", creates: true },
  listWebhooks: { verb: "GET", path: "/v1/webhooks", role: "read" },
  testWebhook: { verb: "POST", path: "/v1/webhooks/{id}/test", role: "write" },
  deleteWebhook: { verb: "DELETE", path: "/v1/webhooks/{id}", role: "write" },
  listWebhookDeliveries: { verb: "GET", path: "/v1/webhooks/{id}/deliveries", role: "read" },
  getIdentity: { verb: "GET", path: "/v1/identity", role: "read" },
  createKey: { verb: "POST", path: "/v1/keys", role: "admin", creates: true },
  listKeys: { verb: "GET", path: "/v1/keys", role: "admin" },
  revokeKey: { verb: "POST", path: "/v1/keys/{id}/revoke", role: "admin" },
};

export function hasBody({ verb }: Pick<Route, "verb">): boolean {
  return verb === "POST" || verb === "PUT";
}

/** A route, with what the .proto files say of its method. */
export interface Operation extends Route {
  method: ApiMethod;
  description: string;
  request: protobuf.Type;
  response: protobuf.Type;
  pathFields: string[];
  /** How REST takes the request: as JSON, or as a file's bytes, which are the `data` of a stream of requests. */
  takes: "json" | "file";
  /** How REST sends the response: one JSON document, server-sent events, or a file's bytes. */
  returns: "json" | "events" | "file";
}

export function operations(): Operation[] {
  return serviceType("FramegaugeService").methodsArray.map((definition) => {
    const method = lowerFirst(definition.name) as ApiMethod;
    const route = ROUTES[method];
    return {
      ...route,
      method,
      description: definition.comment ?? "",
      request: definition.resolvedRequestType as protobuf.Type,
      response: definition.resolvedResponseType as protobuf.Type,
      pathFields: route.path.match(/(?<=\{)\w+(?=\})/g) ?? [],
      takes: definition.requestStream ? "file" : "json",
      returns: definition.responseType === "FileChunk" ? "file" : definition.responseStream ? "events" : "json",
    };
  });
}
