// HTTPS_PROXY, HTTP_PROXY and NO_PROXY. Callers first check the final host against their allow-lists.
import { getProxyForUrl } from "proxy-from-env";
import { parseHostPattern } from "./host-pattern.ts";
import { isLoopback } from "./loopback.ts";

/** The proxy's URL, or undefined for a direct connection. A proxy cannot reach this machine's loopback. */
export function proxyFor(url: URL): string | undefined {
  if (isLoopback(url.hostname)) return undefined;
  // Clusters exempt their own network as a range, such as 10.0.0.0/8, which the library mistakes for a host name.
  const ranges = (process.env.no_proxy || process.env.NO_PROXY || "")
    .split(/[,\s]+/)
    .filter((one) => one.includes("/"));
  if (ranges.some((range) => parseHostPattern(`${url.protocol}//${range}:*`)?.(url))) return undefined;
  const proxy = getProxyForUrl(url.href);
  return proxy.startsWith("http") ? proxy : undefined;
}
