import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { CreateBucketCommand, ListMultipartUploadsCommand, ListObjectsV2Command } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { retryOutages } from "../../platform/base/outages.ts";
import { openBlobs } from "../../platform/blobs/open.ts";
import { s3Blobs } from "../../platform/blobs/s3-blobs.ts";
import { S3_CREDENTIALS } from "../support/aws-environment.ts";
import { blobContract } from "../support/blob-contract.ts";
import { makeNumberedDataset } from "../support/data/numbered-dataset.ts";
import { evaluate, startEmbedded } from "../support/platform.ts";
import { scratch } from "../support/scratch.ts";
import { startModelServer } from "../support/stand-ins/model-server.ts";
import { startS3Server } from "../support/stand-ins/s3-server.ts";
import { until } from "../support/until.ts";

const Bucket = "framegauge";
let s3;

beforeAll(async () => {
  s3 = await startS3Server();
  await s3.client.send(new CreateBucketCommand({ Bucket }));
});
afterAll(() => s3?.child.stop());

const open = (path) => openBlobs({ location: `s3://${path}`, s3Endpoint: s3.endpoint });

async function contentsOf(Prefix) {
  const { Contents = [] } = await s3.client.send(new ListObjectsV2Command({ Bucket, Prefix }));
  const { Uploads = [] } = await s3.client.send(new ListMultipartUploadsCommand({ Bucket }));
  const keys = [...Contents, ...Uploads].map(({ Key }) => Key);
  return keys.filter((key) => key.startsWith(Prefix)).map((key) => key.slice(Prefix.length));
}

function stubForTest(name, value) {
  const before = process.env[name];
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.stubEnv(name, before));
}

describe("a bucket", () => {
  blobContract(() => {
    const prefix = `stores/${randomUUID()}`;
    return { open: () => open(`${Bucket}/${prefix}`), contents: () => contentsOf(`${prefix}/`) };
  });
});

test("renewing an object spares it from a removal, and keeps its bytes", async () => {
  const blobs = s3Blobs({ bucket: Bucket, prefix: "renewed frames", endpoint: s3.endpoint, renewalMs: 0 });
  for (const key of ["team/used", "team/unused"]) await blobs.put(key, Buffer.from(key));
  // S3 counts in whole seconds.
  const cutoff = Math.ceil((Date.now() + 1) / 1000) * 1000;
  await until(() => Date.now() > cutoff);
  await blobs.renew("team/used");
  expect([await blobs.remove("team/used", cutoff), await blobs.remove("team/unused", cutoff)]).toEqual([false, true]);
  expect(String(await blobs.get("team/used"))).toBe("team/used");
});

test("a prefix is optional, and so is its last slash", async () => {
  await (await open(Bucket)).put("slashes/team/a", Buffer.from("x"));
  for (const path of [`${Bucket}/slashes`, `${Bucket}/slashes/`]) {
    expect(await (await open(path)).has("team/a")).toBe(true);
  }
});

test("a download is removed after use, however that ends", async () => {
  const temporary = scratch();
  stubForTest("TMPDIR", temporary);
  const blobs = await open(`${Bucket}/downloads`);
  await blobs.put("team/a", Buffer.from("x"));
  expect(await blobs.withFile("team/a", async () => readdirSync(temporary))).toHaveLength(1);
  await expect(blobs.withFile("team/a", () => Promise.reject(new Error("no video")))).rejects.toThrow("no video");
  await expect(blobs.withFile("team/none", readFile)).rejects.toThrow("team/none");
  expect(readdirSync(temporary)).toEqual([]);
});

test("readiness names a missing bucket and wrong credentials", async () => {
  await expect((await open("no-such-bucket")).check()).rejects.toThrow("404 NoSuchBucket");
  stubForTest("AWS_SECRET_ACCESS_KEY", `not-${S3_CREDENTIALS.secretAccessKey}`);
  await expect((await open(Bucket)).check()).rejects.toThrow("403 SignatureDoesNotMatch");
});

test("a platform is not ready until its bucket exists", async () => {
  const environment = { FRAMEGAUGE_BLOBS: "s3://made-later", FRAMEGAUGE_S3_ENDPOINT: s3.endpoint };
  const platform = await startEmbedded({ environment });
  onTestFinished(() => platform.stop());
  const readiness = () => expect.poll(async () => (await fetch(`${platform.url}/readyz`)).json(), { timeout: 60_000 });
  await readiness().toMatchObject({ status: 503, detail: expect.stringContaining("NoSuchBucket") });
  await s3.client.send(new CreateBucketCommand({ Bucket: "made-later" }));
  await readiness().toEqual({ status: "ok" });
});

test("a write waits through an outage", async () => {
  const blobs = await open(`${Bucket}/outage`);
  await s3.child.stop();
  await expect(blobs.check()).rejects.toMatchObject({ code: "unavailable" });
  const onOutage = vi.fn(() => s3.child.running || s3.child.start());
  await retryOutages(() => blobs.put("team/a", Buffer.from("x")), AbortSignal.timeout(150_000), onOutage);
  expect(onOutage).toHaveBeenCalled();
  expect(String(await blobs.get("team/a"))).toBe("x");
});

test("an evaluation gives the same report on a bucket as on a folder", async () => {
  const { path, videos } = await makeNumberedDataset();
  const server = await startModelServer();
  onTestFinished(() => server.close());
  async function reportWith(environment) {
    const platform = await startEmbedded({ environment });
    onTestFinished(() => platform.stop());
    const { id: dataset } = await platform.api.createDataset({ path, videos });
    const { report } = await evaluate(platform.api, { dataset, server });
    return { complete: report.complete, outcomes: report.outcomes, position: report.position };
  }
  const onBucket = await reportWith({ FRAMEGAUGE_BLOBS: `s3://${Bucket}/run`, FRAMEGAUGE_S3_ENDPOINT: s3.endpoint });
  expect(onBucket).toEqual({ ...(await reportWith({})), complete: true });
  expect(await contentsOf("run/")).toContainEqual(expect.stringMatching(/\/frames\/.*\.jpg$/));
});
