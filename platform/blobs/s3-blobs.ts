import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { Readable } from "node:stream";
import {
  CopyObjectCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  type HeadObjectCommandOutput,
  ListObjectsV2Command,
  NoSuchKey,
  NotFound,
  PutObjectCommand,
  S3Client,
  S3ServiceException,
} from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import { messageOf } from "../../core/base/errors.ts";
import { HttpAgents } from "../http/agents.ts";
import { type Blobs, blobsUnavailable, checkedKey, deferFailure, missingBlob } from "./blobs.ts";

const SILENCE_MS = 30_000;
/** The SDK's own default. */
const MOST_SOCKETS = 50;
/** S3 takes 10,000 parts, so a blob may have 80 GB. An upload holds four parts in memory. */
const PART_BYTES = 8 * 1024 * 1024;
/** Renewing an object means copying it, so one that is younger than this is left as it is. */
const RENEWAL_MS = 3_600_000;
/** The most that S3 copies in one request. */
const LARGEST_COPY_BYTES = 5e9;
/** Never holds a blob, because real keys start with a team name. */
const PROBE_KEY = ".ready";

export interface S3Options {
  bucket: string;
  prefix: string;
  endpoint?: string;
  /** Names the bucket in the path, and not in the host. Default: with an endpoint. */
  pathStyle?: boolean;
  /** How long a connection may be idle. A timeout on the whole request would limit a video's size. */
  silenceMs?: number;
  renewalMs?: number;
}

/** Blobs as the objects of a bucket. The SDK finds the credentials and the region in its usual places. */
export function s3Blobs({
  bucket,
  prefix,
  endpoint,
  pathStyle = endpoint !== undefined,
  silenceMs = SILENCE_MS,
  renewalMs = RENEWAL_MS,
}: S3Options): Blobs {
  // On Node 20 the SDK would print a notice about its future releases amid the JSON logs.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const agents = new HttpAgents({ keepAlive: true, maxSockets: MOST_SOCKETS });
  const settings = {
    endpoint,
    forcePathStyle: pathStyle,
    // Some compatible stores refuse the SDK's checksums, and we check each blob against its own hash.
    requestChecksumCalculation: "WHEN_REQUIRED" as const,
    responseChecksumValidation: "WHEN_REQUIRED" as const,
    requestHandler: {
      connectionTimeout: silenceMs,
      socketTimeout: silenceMs,
      httpAgent: agents.forAnyHost("http:"),
      httpsAgent: agents.forAnyHost("https:"),
    },
  };
  const client = new S3Client(settings);
  // A readiness probe is soon repeated anyway, and retries would only delay its error.
  const prober = new S3Client({ ...settings, maxAttempts: 1 });
  const folders = prefix.split("/").filter(Boolean);
  const objectOf = (key: string) => ({ Bucket: bucket, Key: [...folders, checkedKey(key)].join("/") });

  const head = async (key: string): Promise<HeadObjectCommandOutput | undefined> =>
    client
      .send(new HeadObjectCommand(objectOf(key)))
      .catch((error) => (error instanceof NotFound ? undefined : blameStore(error)));
  const usedAt = ({ LastModified = new Date() }: { LastModified?: Date }): number => LastModified.getTime() + renewalMs;

  async function download(key: string, sender = client): Promise<AsyncIterable<Buffer> | undefined> {
    const response = await sender
      .send(new GetObjectCommand(objectOf(key)))
      .catch((error) => (error instanceof NoSuchKey ? undefined : blameStore(error)));
    return response && chunksOf(response.Body as Readable, blameStore);
  }

  async function upload(key: string, content: Readable): Promise<void> {
    let source: { error: unknown } | undefined;
    const chunks = chunksOf(content, (error) => {
      source = { error };
      throw error;
    });
    // On any failure, Upload removes the parts that it has sent.
    await new Upload({ client, params: { ...objectOf(key), Body: Readable.from(chunks) }, partSize: PART_BYTES })
      .done()
      .catch((error) => (source ? Promise.reject(source.error) : blameStore(error)));
  }

  return {
    async put(key, content) {
      deferFailure(content);
      if (!(content instanceof Uint8Array)) return upload(key, content);
      await client.send(new PutObjectCommand({ ...objectOf(key), Body: content })).catch(blameStore);
    },
    async get(key) {
      const chunks = await download(key);
      return chunks && Buffer.concat(await Readable.from(chunks).toArray());
    },
    has: async (key) => (await head(key)) !== undefined,
    async renew(key) {
      const found = await head(key);
      if (!found || usedAt(found) > Date.now() || (found.ContentLength ?? 0) > LARGEST_COPY_BYTES)
        return Boolean(found);
      const object = objectOf(key);
      const CopySource = `${bucket}/${object.Key}`.split("/").map(encodeURIComponent).join("/");
      return client.send(new CopyObjectCommand({ ...object, CopySource, MetadataDirective: "REPLACE" })).then(
        () => true,
        async () => (await head(key)) !== undefined,
      );
    },
    async *list(folder) {
      const Prefix = `${objectOf(folder).Key}/`;
      let ContinuationToken: string | undefined;
      do {
        const page = await client
          .send(new ListObjectsV2Command({ Bucket: bucket, Prefix, ContinuationToken }))
          .catch(blameStore);
        for (const { Key = "", Size = 0, ...object } of page.Contents ?? []) {
          if (!Key.endsWith("/"))
            yield { key: `${folder}/${Key.slice(Prefix.length)}`, bytes: Size, usedAt: usedAt(object) };
        }
        ContinuationToken = page.NextContinuationToken;
      } while (ContinuationToken);
    },
    async remove(key, unusedSince) {
      const found = await head(key);
      if (found && usedAt(found) >= unusedSince) return false;
      await client.send(new DeleteObjectCommand(objectOf(key))).catch(blameStore);
      return true;
    },
    async withFile(key, use) {
      const folder = await mkdtemp(join(tmpdir(), "framegauge-blob-"));
      try {
        const chunks = await download(key);
        if (!chunks) throw missingBlob(key);
        const path = join(folder, basename(key));
        await writeFile(path, chunks);
        return await use(path);
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
    },
    // Unlike HEAD, a GET returns an error code. It also tests the permission to see missing keys, which reads need.
    async check() {
      const chunks = await download(PROBE_KEY, prober);
      if (chunks) await Readable.from(chunks).toArray();
    },
  };
}

/** Distinguishes a failure of the stream from a failure of its consumer. */
function chunksOf(stream: Readable, onFailure: (error: unknown) => never): AsyncIterable<Buffer> {
  deferFailure(stream);
  return (async function* () {
    try {
      yield* stream;
    } catch (error) {
      onFailure(error);
    }
  })();
}

/** A refusal counts as an outage: the operator must fix expired credentials, and no evaluation should fail for it. */
function blameStore(error: unknown): never {
  // A refusal's own text may name accounts and roles, and this message reaches users.
  if (error instanceof S3ServiceException) {
    throw blobsUnavailable(`S3 answered ${error.$metadata.httpStatusCode} ${error.name}.`);
  }
  const silent = error instanceof Error && error.name === "TimeoutError" && !("code" in error);
  throw blobsUnavailable(silent ? "S3 does not answer in time." : `S3 failed: ${messageOf(error)}`);
}
