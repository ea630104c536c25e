import type { IncomingHttpHeaders } from "node:http";
import { FramegaugeError } from "../../core/base/errors.ts";
import { isLoopback } from "../../core/base/network/loopback.ts";

/** A route without a key trusts whoever reaches its port, and a page in the user's browser can. */
export function refuseOtherSites(headers: IncomingHttpHeaders, needed = "API keys"): void {
  if (isOwnRequest(headers)) return;
  const message = `A server without ${needed} answers only requests to localhost, and none from another site's page.`;
  throw new FramegaugeError("forbidden", "NOT_LOCAL", message);
}

function isOwnRequest({ host = "", origin, ...headers }: IncomingHttpHeaders): boolean {
  // After DNS rebinding a page is of the same origin, but still names its own host.
  if (!isLoopback(URL.parse(`http://${host}`)?.hostname ?? "")) return false;
  if (origin !== undefined) return origin === `http://${host}` || origin === `https://${host}`;
  // An image, a script or a frame names no origin. A link that the user follows shows its page nothing.
  const site = headers["sec-fetch-site"] ?? "none";
  return site === "none" || site === "same-origin" || headers["sec-fetch-dest"] === "document";
}
