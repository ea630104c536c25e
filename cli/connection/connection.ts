import type { Api } from "../../client/methods.ts";
import { connectApi } from "../../client/rest.ts";
import { FramegaugeError } from "../../core/base/errors.ts";
import { parseAuxiliaryId } from "../../core/evaluation/model-roles.ts";
import { type PlaceOptions, placeFlags } from "../flags/flags.ts";
import { interruption } from "../signals.ts";
import { sayWaiting } from "../terminal/messages.ts";
import { KeyOrigins } from "./key-origins.ts";
import { awaitWebhooks } from "./webhook-wait.ts";

/** A command's connection to the platform, which is either a server or embedded in the command. */
export interface Connection {
  api: Api;
  signal: AbortSignal;
  isRemote: boolean;
  /** The flags that connect another command to the same platform. */
  flags: string;
  /** Lets an embedded platform work on this evaluation. Other unfinished evaluations in its folder are not resumed. */
  workOn(evaluation: string): void;
}

export async function withConnection<T>(place: PlaceOptions, work: (connection: Connection) => Promise<T>): Promise<T> {
  const interrupted = interruption();
  // When one part of the work fails, the others, such as an upload, must not keep the command alive.
  const ended = new AbortController();
  const signal = AbortSignal.any([interrupted, ended.signal]);
  const own = new Set<string>();
  const { server, dataDir, framesDir } = place;
  const environment = {
    ...process.env,
    ...(framesDir && { FRAMEGAUGE_BLOBS: framesDir, FRAMEGAUGE_S3_ENDPOINT: undefined }),
  };
  const key = server && apiKey();
  const origins = new KeyOrigins(dataDir, process.env.FRAMEGAUGE_MODEL_API_KEY);
  const personal = {
    worksOn: (evaluation: string) => own.has(parseAuxiliaryId(evaluation).owner),
    takesDefaultKey: (url: URL) => origins.allows(url),
  };
  const embedded = server
    ? undefined
    : await (await import("../../server/platform.ts")).startPlatform({ dataDir, environment, personal });
  const { api, close } = connectApi(
    embedded?.url ?? (server as string),
    signal,
    embedded ? embedded.ownerKey : key,
    sayWaiting,
  );
  const workOn = (evaluation: string): void => {
    own.add(evaluation);
    embedded?.wake();
  };
  try {
    return await work({
      api: embedded ? origins.noting(api) : api,
      signal,
      workOn,
      isRemote: !embedded,
      flags: placeFlags(place),
    });
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    // Webhook messages stay stored, so an interruption or error in this wait does not change how the command ends.
    if (embedded) await awaitWebhooks(api).catch(() => undefined);
    ended.abort();
    await close();
    await embedded?.stop();
  }
}

/** A variable and not a flag, since other users of a machine can read a command's flags. */
function apiKey(): string | undefined {
  const key = process.env.FRAMEGAUGE_API_KEY?.trim();
  if (!key || /^[\x21-\x7e]+$/.test(key)) return key || undefined;
  throw new FramegaugeError("invalid", "KEY_INVALID", "FRAMEGAUGE_API_KEY holds characters that no API key has.");
}
