import { timingSafeEqual } from "node:crypto";
import { sha256 } from "../../core/base/digest.ts";
import { FramegaugeError } from "../../core/base/errors.ts";
import { type Caller, TEAM_METADATA } from "./contract.ts";
import { type Admit, metadataText } from "./server.ts";

export function bearerToken(authorization: string | undefined): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
}

export function bears(authorization: string | undefined, token: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(bearerToken(authorization) ?? "")), Buffer.from(sha256(token)));
}

/** Services trust the team name that another service sends, so every caller must have the shared token. */
export function admitServices(token: string): Admit<Caller> {
  return (metadata, signal) => {
    const team = metadataText(metadata, TEAM_METADATA);
    if (team && bears(metadataText(metadata, "authorization"), token)) return { team, signal };
    throw new FramegaugeError("unauthenticated", "INTERNAL_TOKEN_INVALID", "This call needs the internal token.");
  };
}
