import { BlockList, isIP } from "node:net";

/** Tests the parsed URL, which is the one that is then called, so the check and the call cannot read it differently. */
export type HostPattern = (url: URL) => boolean;

export const ANY_HOST: HostPattern = () => true;

const PATTERN = /^(https?):\/\/(\[[\da-f:.]+\](?:\/\d+)?|[\d.]+\/\d+|[^\s/\\:@?#%[\]]+)(?::(\d+|\*))?\/?$/i;

/** `*`, or a scheme, a host and perhaps a port. Undefined for anything else. */
export function parseHostPattern(text: string): HostPattern | undefined {
  if (text === "*") return ANY_HOST;
  const [, scheme, host, port = ""] = PATTERN.exec(text) ?? [];
  const sample = URL.parse(`${scheme}://host:${port === "*" ? "" : port}`);
  const hasName = host && namePattern(host);
  if (!sample || !hasName) return undefined;
  return (url) =>
    url.protocol === sample.protocol && (port === "*" || url.port === sample.port) && hasName(url.hostname);
}

function namePattern(host: string): ((hostname: string) => boolean) | undefined {
  if (host === "*") return () => true;
  const [name = "", bits] = host.split("/");
  const isFamily = name.startsWith("*.");
  const plain = URL.parse(`http://${isFamily ? `x${name.slice(1)}` : name}`)?.hostname;
  if (!plain || plain.includes("*")) return undefined;
  if (bits !== undefined) return rangePattern(plain, Number(bits));
  return isFamily ? (hostname) => hostname.endsWith(plain.slice(1)) : (hostname) => hostname === plain;
}

/**
 * Only an IP address can match a range. Host names are never resolved, since their owner could change the DNS answer.
 */
function rangePattern(network: string, bits: number): ((hostname: string) => boolean) | undefined {
  const bare = (hostname: string): string => hostname.replace(/^\[|\]$/g, "");
  const version = isIP(bare(network));
  if (version === 0 || bits > (version === 4 ? 32 : 128)) return undefined;
  const family = version === 4 ? "ipv4" : "ipv6";
  const range = new BlockList();
  range.addSubnet(bare(network), bits, family);
  return (hostname) => isIP(bare(hostname)) === version && range.check(bare(hostname), family);
}
