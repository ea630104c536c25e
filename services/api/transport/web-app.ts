import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { FastifyInstance } from "fastify";
import { sha256 } from "../../../core/base/digest.ts";
import { compiledPath } from "../../../platform/base/compiled.ts";

/**
 * The pages hold a key and show users' text, so they run one script, never turn text into markup, and call only this
 * server.
 */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' blob:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

const HEADERS = {
  "content-security-policy": POLICY,
  "x-content-type-options": "nosniff",
  "cache-control": "no-cache",
  vary: "accept-encoding",
};

const FILES = {
  "index.html": "text/html; charset=utf-8",
  "app.js": "text/javascript; charset=utf-8",
  "app.css": "text/css; charset=utf-8",
  "icon.svg": "image/svg+xml",
};

interface SiteFile {
  plain: Buffer;
  zipped: Buffer;
  etag: string;
}

/** The files hold no team's data, so they need no key. */
export function offerWebApp(app: FastifyInstance): void {
  for (const [name, type] of Object.entries(FILES)) {
    let file: SiteFile | undefined;
    app.get(name === "index.html" ? "/" : `/${name}`, async ({ headers }, reply) => {
      file ??= await readSiteFile(name);
      reply.headers({ ...HEADERS, etag: file.etag }).type(type);
      if (headers["if-none-match"] === file.etag) return reply.status(304).send();
      if (!/\bgzip\b(?!;\s*q=0(?!\.\d*[1-9]))/.test(String(headers["accept-encoding"]))) return reply.send(file.plain);
      return reply.header("content-encoding", "gzip").send(file.zipped);
    });
  }
}

async function readSiteFile(name: string): Promise<SiteFile> {
  const plain = await readFile(compiledPath(`web/site/${name}`));
  return { plain, zipped: await promisify(gzip)(plain), etag: `W/"${sha256(plain).slice(0, 16)}"` };
}
