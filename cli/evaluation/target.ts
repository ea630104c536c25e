// The model that the flags name, and where it is served.
import { FramegaugeError } from "../../core/base/errors.ts";
import { checkName } from "../../core/base/names.ts";
import type { CheckEndpointsRequest, Serving } from "../../protos/types.ts";
import type { ServingOptions } from "./run-flags.ts";

export function targetOf(options: ServingOptions): CheckEndpointsRequest {
  const { endpoint, offline, model } = options;
  if (!(endpoint || offline) || !model)
    throw new FramegaugeError("invalid", "USAGE", "Give both --endpoint URL and --model NAME.");
  return { model: checkName("model", model), serving: servingOf(options) };
}

export function servingOf(options: ServingOptions): Serving {
  const {
    endpoint: endpoints = [],
    servedModel,
    profile,
    apiKeyEnv,
    concurrency,
    timeout: timeoutSeconds,
    maxAttempts,
    sendFramesOnce,
    acceptFault: acceptedFaults,
  } = options;
  const { outageTimeout: outageSeconds, price, header: headers = {}, headerEnv: headerEnvs = {} } = options;
  const limits = { concurrency, timeoutSeconds, maxAttempts, outageSeconds };
  return {
    endpoints,
    servedModel,
    profile,
    apiKeyEnv,
    ...limits,
    price,
    headers,
    headerEnvs,
    sendFramesOnce,
    acceptedFaults,
    offline: options.offline,
  };
}
