import { messageOf } from "../../../core/errors.ts";
import type { ResolvedServing } from "../../../core/serving.ts";
import { someOf } from "../../../core/wording.ts";
import type { Credentials } from "../secrets.ts";
import { DEFAULT_KEY_VARIABLE } from "../secrets.ts";
import { type HttpClient, type HttpRequest, type HttpResponse, TimeoutError } from "./http-client.ts";
import { type Attempt, CANARY, type ModelRequest, type ModelServer, type ServerFault } from "./model-server.ts";
import { apiUrl, chatBody, errorText, readCompletion, readModelList } from "./openai.ts";

const IDENTIFY_TIMEOUT_MS = 15_000;

export function connectServer(
  http: HttpClient,
  endpoint: string,
  { servedModel, timeoutSeconds }: ResolvedServing,
  credentials: Credentials,
): ModelServer {
  const { apiKey, redact } = credentials;
  const headers = { ...(apiKey && { authorization: `Bearer ${apiKey}` }), ...credentials.headers };
  let answersForModel = false;

  async function send(
    path: string,
    request: Omit<HttpRequest, "url" | "headers">,
    signal: AbortSignal,
  ): Promise<HttpResponse | ServerFault> {
    try {
      const response = await http.send({ ...request, url: apiUrl(endpoint, path), headers }, signal);
      return { ...response, text: redact(response.text) };
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof TimeoutError) return { kind: "slow", reason: "TIMEOUT", message: error.message };
      return { kind: "away", reason: "UNREACHABLE", message: `cannot be reached: ${messageOf(error)}` };
    }
  }

  function faultOf({ status, headers: received, text }: HttpResponse): ServerFault {
    const message = `HTTP ${status}: ${errorText(text)}`;
    if (status === 401 || status === 403) {
      const remedy = apiKey
        ? "refused the API key"
        : `needs an API key: set ${DEFAULT_KEY_VARIABLE}, or use --api-key-env`;
      return { kind: "permanent", reason: "KEY_REFUSED", message: `${remedy} (${message})` };
    }
    const waitMs = Number(received["retry-after"]) * 1000 || undefined;
    const kind =
      status === 429 ? "busy" : status >= 502 ? "away" : status >= 500 || status === 408 ? "transient" : "rejected";
    return { kind, reason: "HTTP_ERROR", message, waitMs };
  }

  async function ask({ messages, generation }: ModelRequest, signal: AbortSignal): Promise<Attempt> {
    const body = chatBody(servedModel, messages, generation);
    const response = await send(
      "/chat/completions",
      { method: "POST", body, timeoutMs: timeoutSeconds * 1000 },
      signal,
    );
    if ("kind" in response) return { fault: response };
    const { status, text, reconnected } = response;
    if (status !== 200) return { fault: faultOf(response), reconnected };
    const reply = readCompletion(text);
    if (reply) return { reply, reconnected };
    const message = `the reply is no completion: ${errorText(text)}`;
    return { fault: { kind: "transient", reason: "REPLY_MALFORMED", message }, reconnected };
  }

  return {
    endpoint,
    ask,
    async identify(signal) {
      const list = await send("/models", { method: "GET", timeoutMs: IDENTIFY_TIMEOUT_MS }, signal);
      if ("kind" in list) return { fault: list };
      if (list.status !== 200 && faultOf(list).kind !== "rejected") return { fault: faultOf(list) };
      const models = readModelList(list.text) ?? [];
      const unknown = (message: string): { fault: ServerFault } => ({
        fault: { kind: "permanent", reason: "MODEL_UNKNOWN", message },
      });
      const listed = models.find(({ id }) => id === servedModel);
      if (!listed && models.length > 0) {
        return unknown(`does not serve the model "${servedModel}"; it serves ${someOf(models.map(({ id }) => id))}`);
      }
      if (!listed && !answersForModel) {
        // Not every server lists its models, so this one is asked for a single token.
        const attempt = await ask(CANARY, signal);
        if ("fault" in attempt) {
          if (attempt.fault.kind !== "rejected") return attempt;
          const hint = new URL(endpoint).pathname.endsWith("/v1") ? "" : "; an endpoint's URL usually ends in /v1";
          return unknown(`does not answer for the model "${servedModel}" (${attempt.fault.message})${hint}`);
        }
        answersForModel = true;
      }
      return { identity: { profile: "openai-compatible", serves: listed?.root ?? servedModel } };
    },
  };
}
