import type { IncomingHttpHeaders } from "node:http";
import { FramegaugeError } from "../../core/errors.ts";
import { isLoopback } from "../../platform/loopback.ts";

/**
 * A server without keys trusts whoever reaches its port, and a page in the user's browser can. Such a request names
 * another origin or, after DNS rebinding, another host.
 */
export function refuseOtherSites({ host = "", origin }: IncomingHttpHeaders): void {
  const own = URL.parse(`http://${host}`);
  if (own && isLoopback(own.hostname) && (origin === undefined || origin === own.origin)) return;
  const message = "A server without API keys answers only requests to localhost, and none from another site's page.";
  throw new FramegaugeError("forbidden", "NOT_LOCAL", message);
}
