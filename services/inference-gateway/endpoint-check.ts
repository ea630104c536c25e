import { FramegaugeError, messageOf } from "../../core/errors.ts";
import { type ResolvedServing, resolveServing } from "../../core/serving.ts";
import { someOf } from "../../core/wording.ts";
import type { Caller } from "../../platform/rpc/contract.ts";
import type { CheckEndpointsRequest, EndpointCheck } from "../../protos/types.ts";
import type { HttpClient } from "./http-client.ts";
import type { ModelAccess } from "./model-caller.ts";
import { apiUrl, authHeaders, chatBody, errorText, readCompletion, readModelList } from "./openai.ts";
import { DEFAULT_KEY_VARIABLE } from "./secrets.ts";

const LIST_TIMEOUT_MS = 15_000;

/** Finds what would fail every call, before any is made. */
export async function checkEndpoints(
  { http, secrets }: ModelAccess,
  request: CheckEndpointsRequest,
  { team, signal }: Caller,
): Promise<EndpointCheck> {
  let serving: ResolvedServing;
  let apiKey: string | undefined;
  try {
    serving = resolveServing(request.serving, request.model);
    apiKey = secrets(team, serving.apiKeyEnv);
  } catch (error) {
    if (!(error instanceof FramegaugeError)) throw error;
    const problems = error.problems.length > 0 ? error.problems : [{ field: "apiKeyEnv", message: error.message }];
    return { problems, warnings: [] };
  }
  const faults = await Promise.all(
    serving.endpoints.map(async (endpoint) => {
      const fault = await findFault(http, endpoint, serving, apiKey, signal).catch(
        (error) => `cannot be reached: ${messageOf(error)}`,
      );
      return fault ? [{ message: `${endpoint} ${fault}` }] : [];
    }),
  );
  return { problems: faults.flat(), warnings: [] };
}

async function findFault(
  http: HttpClient,
  endpoint: string,
  { servedModel, timeoutSeconds }: ResolvedServing,
  apiKey: string | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  const headers = authHeaders(apiKey);
  const list = await http.send(
    { method: "GET", url: apiUrl(endpoint, "/models"), headers, timeoutMs: LIST_TIMEOUT_MS },
    signal,
  );
  if (list.status === 401 || list.status === 403) {
    const remedy = apiKey
      ? "refused the API key"
      : `needs an API key: set ${DEFAULT_KEY_VARIABLE}, or use --api-key-env`;
    return `${remedy} (HTTP ${list.status}: ${errorText(list.text, apiKey)})`;
  }
  const models = (list.status === 200 && readModelList(list.text)) || [];
  if (models.includes(servedModel)) return undefined;
  if (models.length > 0) return `does not serve the model "${servedModel}"; it serves ${someOf(models)}`;

  // Not every server lists its models, so this one is asked for a single token.
  const body = chatBody(servedModel, [{ role: "user", parts: ["Hello"] }], { maxTokens: 1, temperature: 0 });
  const url = apiUrl(endpoint, "/chat/completions");
  const chat = await http.send({ method: "POST", url, headers, body, timeoutMs: timeoutSeconds * 1000 }, signal);
  if (chat.status === 200 && readCompletion(chat.text)) return undefined;
  const hint = new URL(endpoint).pathname.endsWith("/v1") ? "" : "; an endpoint's URL usually ends in /v1";
  return `does not answer for the model "${servedModel}" (HTTP ${chat.status}: ${errorText(chat.text, apiKey)})${hint}`;
}
