import { join } from "node:path";
import { ListBucketsCommand, S3Client } from "@aws-sdk/client-s3";
import { Child, freePort } from "../../../scripts/cluster/child.ts";
import { S3_CREDENTIALS, stubAwsEnvironment } from "../aws-environment.ts";
import { installed } from "../release-tools.ts";
import { scratch } from "../scratch.ts";

/** MinIO on loopback. This process's AWS_* variables are set to match. */
export async function startS3Server() {
  stubAwsEnvironment();
  const [folder, port] = [scratch(), await freePort()];
  const endpoint = `http://127.0.0.1:${port}`;
  const client = new S3Client({ endpoint, forcePathStyle: true });
  const child = new Child({
    name: "MinIO",
    command: [
      installed("minio/bin/minio"),
      "server",
      join(folder, "data"),
      `--address=127.0.0.1:${port}`,
      `--certs-dir=${folder}`,
    ],
    environment: {
      HOME: folder,
      PATH: process.env.PATH,
      MINIO_ROOT_USER: S3_CREDENTIALS.accessKeyId,
      MINIO_ROOT_PASSWORD: S3_CREDENTIALS.secretAccessKey,
      MINIO_BROWSER: "off",
      MINIO_UPDATE: "off",
    },
    log: join(folder, "log"),
    stopSignal: "SIGKILL",
    isReady: async () => Boolean(await client.send(new ListBucketsCommand())),
  });
  await child.start();
  return { endpoint, client, child };
}
