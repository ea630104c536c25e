import { isLoopback } from "../core/base/network/loopback.ts";
import type { Config } from "../platform/config/config.ts";
import { hostsListedIn, secretsListedIn } from "../platform/config/grants.ts";
import { type MayUse, secretReader } from "../platform/config/secrets.ts";
import { readSettingsFile } from "../platform/config/settings-file.ts";
import { ffmpegBuild } from "../platform/media/ffmpeg.ts";
import type { RuntimeOptions } from "../platform/runtime/runtime.ts";
import type { AccessOptions } from "../services/api/auth/access.ts";
import { TeamLimits } from "../services/api/auth/team-limits.ts";
import { createApi } from "../services/api/index.ts";
import { createContextBuilder } from "../services/context-builder/index.ts";
import { createInferenceGateway } from "../services/inference-gateway/index.ts";
import { launchersFileSchema } from "../services/inference-gateway/launch/definitions.ts";
import { DEFAULT_KEY_VARIABLE, environmentSecrets } from "../services/inference-gateway/servers/secrets.ts";
import { createReporting } from "../services/reporting/index.ts";
import { createScorer } from "../services/scorer/index.ts";
import type { PlatformOptions } from "./options.ts";

export async function servicesOf(
  config: Config,
  access: AccessOptions,
  { environment, personal, target = "all" }: PlatformOptions,
): Promise<Required<RuntimeOptions["services"]>> {
  const mayUse: MayUse = personal
    ? (_team, variable, url) => variable !== DEFAULT_KEY_VARIABLE || !url || personal.takesDefaultKey(url)
    : secretsListedIn(config);
  const isPrivate = isLoopback(access.host) && access.bootstrapKeys.length === 0;
  const requireHost = hostsListedIn(config, "ENDPOINT_HOSTS", isPrivate);
  const secrets = environmentSecrets(environment, mayUse);
  const webhooks = {
    readSecret: secretReader(environment, mayUse, { service: "api", reason: "SECRET_UNUSABLE" }),
    requireHost: hostsListedIn(config, "WEBHOOK_HOSTS", isPrivate),
    deadlineMs: config.WEBHOOK_TIMEOUT_SECONDS,
    retryMs: config.WEBHOOK_RETRY_SECONDS,
  };
  const limits = new TeamLimits({
    requestsPerSecond: config.MAX_REQUESTS_PER_SECOND,
    openStreams: config.MAX_OPEN_STREAMS,
    runningEvaluations: config.MAX_RUNNING_EVALUATIONS,
  });
  const uploadLimits = { fileBytes: config.MAX_UPLOAD_GIB, teamBytes: config.MAX_TEAM_UPLOADS_GIB };
  // A command may need no video, and finds out when it opens the first.
  if (!personal && (target === "all" || target === "context-builder")) await ffmpegBuild();
  // Services share their variables, but only the gateway needs the file.
  const launchersFile = (target === "all" || target === "inference-gateway") && config.LAUNCHERS_FILE;
  const definitions = launchersFile ? (await readSettingsFile(launchersFile, launchersFileSchema)).launchers : {};
  return {
    api: (platform) => createApi(platform, access, webhooks, limits),
    "context-builder": (platform) =>
      createContextBuilder(platform, { datasetRoots: config.DATASET_ROOTS, uploadLimits }),
    "inference-gateway": (platform) =>
      createInferenceGateway(platform, { secrets, requireHost, launchers: { definitions, environment } }),
    scorer: createScorer,
    reporting: createReporting,
  };
}
