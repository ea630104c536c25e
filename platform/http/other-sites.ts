import type { IncomingHttpHeaders } from "node:http";
import { FramegaugeError } from "../../core/base/errors.ts";
import { isLoopback } from "../../core/base/network/loopback.ts";

/** A route without a key trusts anyone who reaches its port, and any page in the user's browser can reach it. */
export function refuseOtherSites(headers: IncomingHttpHeaders, needed = "API keys"): void {
  if (isOwnRequest(headers)) return;
  const message = `A server without ${needed} answers only requests to localhost, and none from another site's page.`;
  throw new FramegaugeError("forbidden", "NOT_LOCAL", message);
}

function isOwnRequest({ host = "", origin, ...headers }: IncomingHttpHeaders): boolean {
  // After DNS rebinding a page counts as same-origin, but the Host header still names the page's own host.
  if (!isLoopback(URL.parse(`http://${host}`)?.hostname ?? "")) return false;
  if (origin !== undefined) return origin === `http://${host}` || origin === `https://${host}`;
  // Images, scripts and frames send no Origin. A followed link is safe: the linking page cannot read the response.
  const site = headers["sec-fetch-site"] ?? "none";
  return site === "none" || site === "same-origin" || headers["sec-fetch-dest"] === "document";
}
