import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ListBucketsCommand, S3Client } from "@aws-sdk/client-s3";
import { Child, freePort } from "../../../scripts/cluster/child.ts";
import { S3_CREDENTIALS, stubAwsEnvironment } from "../aws-environment.ts";
import { releaseTool } from "../release-tools.ts";
import { scratch } from "../scratch.ts";

/** SeaweedFS on loopback, which checks signatures. This process's AWS_* variables are set to match. */
export async function startS3Server() {
  stubAwsEnvironment();
  const folder = scratch();
  const credentials = [{ accessKey: S3_CREDENTIALS.accessKeyId, secretKey: S3_CREDENTIALS.secretAccessKey }];
  const identities = [{ name: "test", credentials, actions: ["Admin", "Read", "Write", "List"] }];
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities }));
  const flags = {
    dir: folder,
    ip: "127.0.0.1",
    "ip.bind": "127.0.0.1",
    "master.telemetry": false,
    "master.volumeSizeLimitMB": 256,
    "volume.max": 100,
    "volume.preStopSeconds": 0,
    s3: true,
    "s3.config": join(folder, "s3.json"),
    "s3.port.iceberg": 0,
    "s3.localSocket": join(folder, "s3.sock"),
    "filer.localSocket": join(folder, "filer.sock"),
  };
  for (const part of ["master", "volume", "filer", "s3"]) {
    flags[`${part}.port`] = await freePort();
    flags[`${part}.port.grpc`] = await freePort();
  }
  const endpoint = `http://127.0.0.1:${flags["s3.port"]}`;
  const client = new S3Client({ endpoint, forcePathStyle: true });
  const child = new Child({
    name: "SeaweedFS",
    command: [releaseTool("weed"), "server", ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)],
    environment: { PATH: process.env.PATH },
    log: join(folder, "log"),
    stopSignal: "SIGKILL",
    isReady: async () => Boolean(await client.send(new ListBucketsCommand())),
  });
  await child.start();
  return { endpoint, client, child };
}
