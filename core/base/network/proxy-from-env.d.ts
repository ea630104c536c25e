declare module "proxy-from-env" {
  /** Empty for a direct connection. */
  export function getProxyForUrl(url: string): string;
}
