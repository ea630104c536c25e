import type protobuf from "protobufjs";
import { lowerFirst, serviceType } from "./schema.ts";
import type { FramegaugeService } from "./types.ts";

export type ApiMethod = keyof FramegaugeService;

export interface Route {
  verb: "GET" | "POST";
  /** Each `{name}` is a field of the request. Its other fields go in the query of a GET, or else in the body. */
  path: string;
  /** It answers 201 and honours an Idempotency-Key. */
  creates?: true;
}

/** Where REST offers each method of the public API. The server, the OpenAPI document and the client all read this. */
export const ROUTES: Record<ApiMethod, Route> = {
  createDataset: { verb: "POST", path: "/v1/datasets", creates: true },
  checkDataset: { verb: "POST", path: "/v1/datasets/check" },
  getDataset: { verb: "GET", path: "/v1/datasets/{id}" },
  listDatasets: { verb: "GET", path: "/v1/datasets" },
  createModel: { verb: "POST", path: "/v1/models", creates: true },
  getModel: { verb: "GET", path: "/v1/models/{model}" },
  listModels: { verb: "GET", path: "/v1/models" },
  createCheckpoint: { verb: "POST", path: "/v1/models/{model}/checkpoints", creates: true },
  getCheckpoint: { verb: "GET", path: "/v1/models/{model}/checkpoints/{checkpoint}" },
  listCheckpoints: { verb: "GET", path: "/v1/models/{model}/checkpoints" },
  checkEndpoints: { verb: "POST", path: "/v1/endpoints/check" },
  estimateEvaluation: { verb: "POST", path: "/v1/evaluations/estimate" },
  createEvaluation: { verb: "POST", path: "/v1/evaluations", creates: true },
  getEvaluation: { verb: "GET", path: "/v1/evaluations/{id}" },
  listEvaluations: { verb: "GET", path: "/v1/evaluations" },
  watchEvaluation: { verb: "GET", path: "/v1/evaluations/{id}/events" },
  cancelEvaluation: { verb: "POST", path: "/v1/evaluations/{id}/cancel" },
  retryEvaluation: { verb: "POST", path: "/v1/evaluations/{id}/retry" },
  getReport: { verb: "GET", path: "/v1/evaluations/{id}/report" },
  renderReport: { verb: "GET", path: "/v1/evaluations/{id}/report.html" },
  exportResults: { verb: "GET", path: "/v1/evaluations/{id}/results" },
  listTrials: { verb: "GET", path: "/v1/evaluations/{id}/trials" },
  getTrial: { verb: "GET", path: "/v1/evaluations/{id}/trials/{trial}" },
  getFrame: { verb: "GET", path: "/v1/frames/{hash}" },
};

/** A route, with what the .proto files say of its method. */
export interface Operation extends Route {
  method: ApiMethod;
  description: string;
  request: protobuf.Type;
  response: protobuf.Type;
  pathFields: string[];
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
      returns: definition.responseType === "FileChunk" ? "file" : definition.responseStream ? "events" : "json",
    };
  });
}
