import { once } from "node:events";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join, relative } from "node:path";
import { Readable } from "node:stream";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { openBlobs } from "../../../platform/blobs/open.ts";
import { s3Blobs } from "../../../platform/blobs/s3-blobs.ts";
import { stubAwsEnvironment } from "../../support/aws-environment.ts";
import { blobContract } from "../../support/blob-contract.ts";
import { scratch } from "../../support/scratch.ts";

beforeAll(stubAwsEnvironment);

describe("a folder", () => {
  blobContract(() => {
    const location = join(scratch(), "not", "yet");
    const contents = async () =>
      readdirSync(location, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => relative(location, join(entry.parentPath, entry.name)));
    return { open: () => openBlobs({ location }), contents };
  });

  test("is not ready once it has gone", async () => {
    const location = scratch();
    const blobs = await openBlobs({ location });
    rmSync(location, { recursive: true });
    await expect(blobs.check()).rejects.toMatchObject({
      code: "unavailable",
      message: expect.stringContaining("ENOENT"),
    });
  });

  test("cannot be where a file is", async () => {
    const location = join(scratch(), "file");
    writeFileSync(location, "");
    await expect(openBlobs({ location })).rejects.toThrow(`Cannot keep blobs at "${location}": EEXIST`);
  });
});

test.each([
  [{ location: "s3://" }, "give a folder or s3://bucket/prefix"],
  [{ location: "s3:/bucket" }, "give a folder or s3://bucket/prefix"],
  [{ location: "gs://bucket" }, "give a folder or s3://bucket/prefix"],
  [{ location: "bucket", s3Endpoint: "http://127.0.0.1" }, "an S3 endpoint is set"],
  [{ location: "s3://bucket", s3Endpoint: "localhost:8333" }, "must be a URL"],
])("%j is refused", async (options, message) => {
  await expect(openBlobs(options)).rejects.toThrow(message);
});

// The release tests use a real S3 server. This one misbehaves as a real one cannot be told to.
describe("a bucket is unavailable when its server", () => {
  async function bucketBehind(handle) {
    const server = createServer(handle).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    const endpoint = `http://127.0.0.1:${server.address().port}`;
    return s3Blobs({ bucket: "bucket", prefix: "", endpoint, silenceMs: handle.silenceMs });
  }
  const silent = (handle) => Object.assign(handle, { silenceMs: 200 });
  const refuse = (status, code) => (_request, response) =>
    response.writeHead(status).end(`<Error><Code>${code}</Code><Message>of account 123</Message></Error>`);
  const reads = (blobs) => [blobs.get("team/a"), blobs.withFile("team/a", readFile)];

  async function expectOutages(attempts, why) {
    for (const { reason } of await Promise.allSettled(attempts)) {
      expect(reason).toMatchObject({ code: "unavailable", message: expect.stringMatching(why) });
    }
  }

  test.each([
    ["is overloaded", refuse(503, "SlowDown"), /answered 503 \w+\.$/],
    ["refuses", refuse(403, "AccessDenied"), /answered 403 \w+\.$/],
    ["hangs up", (request) => request.socket.destroy(), /socket hang up|ECONNRESET|EPIPE/],
    ["says nothing", silent(() => undefined), /does not answer in time/],
  ])("%s", async (_how, handle, why) => {
    const blobs = await bucketBehind(handle);
    const writes = [blobs.put("team/a", Buffer.from("x")), blobs.put("team/a", Readable.from(["x"]))];
    await expectOutages([...reads(blobs), ...writes, blobs.has("team/a"), blobs.check()], why);
  });

  const startBody = (response, then) => response.writeHead(200, { "content-length": 10 }).write("half", then);
  test.each([
    ["cuts a body short", (request, response) => startBody(response, () => request.socket.destroy()), /aborted/],
    ["stalls in a body", silent((_request, response) => startBody(response)), /does not answer in time/],
  ])("%s", async (_how, handle, why) => {
    await expectOutages(reads(await bucketBehind(handle)), why);
  });
});
