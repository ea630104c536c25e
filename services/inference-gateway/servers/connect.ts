import { messageOf } from "../../../core/base/errors.ts";
import { type Fields, mergeFields } from "../../../core/evaluation/serving/extra-body.ts";
import type { ResolvedServing } from "../../../core/evaluation/serving/serving.ts";
import type { ServerIdentity } from "../../../protos/types.ts";
import { adapterTensors } from "./adapter-file.ts";
import { errorText, faultOf, replyInError, statusOf } from "./faults.ts";
import { frameSkipper } from "./frame-ids.ts";
import { type HttpClient, type HttpResponse, TimeoutError } from "./http-client.ts";
import { parseJson, writeJson } from "./json.ts";
import {
  type Attempt,
  CANARY,
  type Inspection,
  type ModelRequest,
  type ModelServer,
  RECHECK_HEADER,
  type ServerFault,
  type ServerReply,
} from "./model-server.ts";
import type { Profile } from "./profile.ts";
import { profileOf, profileOfHost, profileOfList } from "./profiles.ts";
import { ignoredSetting, oversize, unsupportedSettings } from "./review.ts";
import type { Credentials } from "./secrets.ts";
import { FaultFound, type ListedModel, readModelList, type Survey } from "./survey.ts";

const IDENTIFY_TIMEOUT_MS = 15_000;
/** Long enough to cost a hosted API nothing, and short enough to notice an alias that moves during an evaluation. */
const HOSTED_IDENTITY_MS = 600_000;

export function connectServer(
  http: HttpClient,
  endpoint: string,
  serving: ResolvedServing,
  credentials: Credentials,
  /** Whether a path that the server names may be read here. */
  seesWeights = false,
): ModelServer {
  const { apiKey, headers: extraHeaders, redact } = credentials;
  const { servedModel: model, timeoutSeconds } = serving;
  const fixed = serving.profile ? profileOf(serving.profile) : profileOfHost(endpoint);
  let profile: Profile = fixed ?? profileOf("openai-compatible");
  let known: { identity: ServerIdentity; at: number } | undefined;
  let wasUp = false;
  let answersForModel = false;
  const skipFrames = serving.sendFramesOnce && frameSkipper();

  /** The response, if it is a 200. */
  async function send(url: URL, signal: AbortSignal, body?: Buffer[], more = {}): Promise<Sent> {
    const headers = { ...profile.wire.headers(apiKey), ...extraHeaders, ...more };
    const timeoutMs = body ? timeoutSeconds * 1000 : IDENTIFY_TIMEOUT_MS;
    let response: HttpResponse;
    try {
      response = await http.send({ method: body ? "POST" : "GET", url, headers, body, timeoutMs }, signal);
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof TimeoutError) return { fault: { kind: "slow", reason: "TIMEOUT", message: error.message } };
      return { fault: { kind: "away", reason: "UNREACHABLE", message: `cannot be reached: ${messageOf(error)}` } };
    }
    const read = { ...response, status: statusOf(response), text: redact(response.text) };
    const { status, text, reconnected } = read;
    if (status === 200) return { text, reconnected };
    return { fault: faultOf(read, profile.errors, credentials), outcome: replyInError(read), reconnected };
  }

  const bodyOf = (request: ModelRequest): Fields => requestBody(profile, request, request.model ?? model);

  async function ask(request: ModelRequest, signal: AbortSignal): Promise<Attempt> {
    if (!skipFrames || request === CANARY) return askOnce(request, signal);
    if (profile.frameIds && request.generation.delivery === "images") {
      return skipFrames(request, (named) => askOnce(named, signal));
    }
    const obstacle = profile.frameIds ? `the delivery is ${request.generation.delivery}` : `this is ${profile.name}`;
    const message = `--send-frames-once needs the profile vllm and the delivery images, and ${obstacle}: leave it out`;
    return { fault: { kind: "permanent", reason: "FRAME_IDS_UNSUPPORTED", message } };
  }

  async function askOnce(request: ModelRequest, signal: AbortSignal): Promise<Attempt> {
    const { wire } = profile;
    const { generation } = request;
    const body = writeJson(bodyOf(request));
    const [misfit = known && oversize(known.identity, request, body)] = unsupportedSettings(profile, generation);
    if (misfit) return { fault: { kind: "permanent", ...misfit } };

    const sent = await send(
      urlOf(endpoint, wire.path(model)),
      signal,
      body,
      request.isRecheck && { [RECHECK_HEADER]: "1" },
    );
    const { reconnected } = sent;
    if ("fault" in sent) {
      const { fault, outcome } = sent;
      if (outcome) return { reply: outcome, reconnected };
      if (fault.kind === "away" || fault.kind === "slow") wasUp = false;
      // The canary lacks the user's settings, so if one of its settings is refused, the user's may still work.
      const isCanarysOwn = request === CANARY && fault.reason === "SETTING_REFUSED";
      return { fault: isCanarysOwn ? { ...fault, kind: "rejected" } : fault, reconnected };
    }
    const reply = wire.readReply(parseJson(sent.text), request);
    if (!reply) {
      const message = `the reply is not a chat completion: ${errorText(sent.text)}`;
      return { fault: { kind: "transient", reason: "REPLY_MALFORMED", message }, reconnected };
    }
    const ignored = ignoredSetting(generation, reply);
    return ignored ? { fault: { kind: "permanent", ...ignored }, reconnected } : { reply, reconnected };
  }

  function surveyOf(signal: AbortSignal): Survey {
    async function get(base: string, path: string, absent: ServerFault["kind"][], body?: Fields): Promise<unknown> {
      const sent = await send(urlOf(base, path), signal, body && writeJson(body));
      if (!("fault" in sent)) return parseJson(sent.text);
      if (absent.includes(sent.fault.kind)) return undefined;
      throw new FaultFound(sent.fault);
    }
    const root = endpoint.replace(/\/v1(?=\?|$)/, "");
    let models: Promise<ListedModel[]> | undefined;
    return {
      model,
      wasUp,
      get: (path) => get(endpoint, path, ["rejected"]),
      getBeside: (path) => get(root, path, ["rejected", "permanent"]),
      postBeside: (path, body) => get(root, path, ["rejected", "permanent"], body),
      models: () => (models ??= get(endpoint, "/models", ["rejected"]).then(readModelList)),
    };
  }

  /** Not every server lists its models, so this asks the server for a single token. */
  async function confirmModel(signal: AbortSignal): Promise<{ serves: string }> {
    const attempt = answersForModel ? undefined : await ask(CANARY, signal);
    if (attempt && "fault" in attempt && attempt.fault.reason !== "SETTING_REFUSED") {
      if (attempt.fault.kind !== "rejected") throw new FaultFound(attempt.fault);
      const hint = /\/v1\w*$/.test(new URL(endpoint).pathname) ? "" : "; an endpoint's URL usually ends in /v1";
      const message = `does not answer for the model "${model}" (${attempt.fault.message})${hint}`;
      throw new FaultFound({ kind: "permanent", reason: "MODEL_UNKNOWN", message });
    }
    answersForModel = true;
    return { serves: model };
  }

  async function identify(signal: AbortSignal): ReturnType<ModelServer["identify"]> {
    if (known && wasUp && profile.host && performance.now() - known.at < HOSTED_IDENTITY_MS) {
      return { identity: known.identity };
    }
    try {
      const survey = surveyOf(signal);
      profile = fixed ?? profileOfList(await survey.models(), model);
      const identity = { profile: profile.name, ...((await profile.identify(survey)) ?? (await confirmModel(signal))) };
      known = { identity, at: performance.now() };
      wasUp = true;
      return { identity };
    } catch (error) {
      if (!(error instanceof FaultFound)) throw error;
      wasUp = false;
      return { fault: error.fault };
    }
  }

  async function inspect(signal: AbortSignal): Promise<Inspection> {
    const { adapter, warnings = [] } = (await profile.inspect?.(surveyOf(signal)).catch(ifServerFault)) ?? {};
    const tensors = adapter && seesWeights ? await adapterTensors(adapter.path) : undefined;
    return { warnings, adapter: adapter && { ...adapter, tensors } };
  }

  return {
    endpoint,
    ask,
    identify,
    inspect,
    renderPrompt: async (request, signal) =>
      profile.renderPrompt?.(surveyOf(signal), bodyOf(request)).catch(ifServerFault),
  };
}

export function requestBody(profile: Profile, request: ModelRequest, model: string): Fields {
  return {
    ...mergeFields(profile.fields(request, model), request.generation.extraBody),
    ...profile.wire.conversation(request, model),
  };
}

type Sent = ({ text: string } | { fault: ServerFault; outcome?: ServerReply }) & Pick<Attempt, "reconnected">;

function ifServerFault(error: unknown): undefined {
  if (!(error instanceof FaultFound)) throw error;
}

/** Keeps the query of both, since some proxies need theirs on every request. */
function urlOf(base: string, route: string): URL {
  const url = new URL(base);
  const [path = "", query] = route.split("?");
  url.pathname = url.pathname.replace(/\/*$/, () => path);
  for (const [name, value] of new URLSearchParams(query)) url.searchParams.set(name, value);
  return url;
}
