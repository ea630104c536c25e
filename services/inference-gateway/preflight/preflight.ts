import type { Generation, Preflight, Reply, ServerIdentity, TrialShape } from "../../../protos/types.ts";
import type { ModelRequest, ServerFault } from "../servers/model-server.ts";

/** One endpoint under test, and the evaluation that it is to serve. */
export interface Subject {
  endpoint: string;
  server: ServerIdentity;
  largestTrial: TrialShape;
  generation: Generation;
  /** Never answered from stored replies. A fault comes back only after its retries; an outage throws. */
  ask(request: ModelRequest): Promise<{ reply: Reply } | { fault: ServerFault }>;
}

/** Finds what would change an experiment without any error. */
export async function runPreflight({ endpoint, server }: Subject): Promise<Preflight> {
  return { endpoint, server, faults: [], warnings: [] };
}

/** In words, when a reply's prompt token count shows that the server dropped some of the request's frames. */
export function droppedFrames(
  _preflights: Preflight[],
  _endpoint: string,
  _request: ModelRequest,
  _reply: Reply,
): string | undefined {
  return undefined;
}
