import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { range } from "../../core/base/collections.ts";
import { compiledPath } from "../../platform/base/compiled.ts";
import type { Environment } from "../../platform/config/config.ts";
import { SERVICE_NAMES, type ServiceName } from "../../platform/config/service-names.ts";
import { Child, freePort } from "./child.ts";

export interface ServicesOptions {
  folder: string;
  databaseUrl: string;
  broker: string;
  /** Default: one of each. */
  replicas?: Partial<Record<ServiceName, number>>;
  /** The REST port of the first api; its gRPC port is the next. Default: free ones. */
  port?: number;
  environment?: Environment;
}

export interface Replica {
  service: ServiceName;
  child: Child;
  url: string;
  /** Public for api, and internal for the others. */
  grpcAddress: string;
}

export interface LocalServices {
  replicas: Replica[];
  /** What every process is given, and what an operator's command needs. */
  environment: Environment;
}

/** Each service as processes of its own, not yet started. */
export async function createServices(options: ServicesOptions): Promise<LocalServices> {
  const { folder, databaseUrl, broker, replicas: counts = {}, port: apiPort } = options;
  const places: { service: ServiceName; name: string; port: number; grpcPort: number }[] = [];
  for (const service of SERVICE_NAMES) {
    for (const number of range(counts[service] ?? 1)) {
      const fixed = places.length === 0 && apiPort;
      const ports = { port: fixed || (await freePort()), grpcPort: fixed ? fixed + 1 : await freePort() };
      places.push({ service, name: `${service}-${number + 1}`, ...ports });
    }
  }
  const addresses = SERVICE_NAMES.slice(1).map((service) => [
    `FRAMEGAUGE_${service.toUpperCase().replace("-", "_")}_ADDRESS`,
    `ipv4:${places.flatMap((place) => (place.service === service ? `127.0.0.1:${place.grpcPort}` : []))}`,
  ]);
  const environment = {
    FRAMEGAUGE_DATABASE_URL: databaseUrl,
    FRAMEGAUGE_KAFKA_BROKERS: broker,
    FRAMEGAUGE_KAFKA_PARTITIONS: "3",
    FRAMEGAUGE_BLOBS: join(folder, "blobs"),
    FRAMEGAUGE_INTERNAL_TOKEN: randomUUID(),
    ...Object.fromEntries(addresses),
    ...options.environment,
  };
  const replicas = places.map(({ service, name, port, grpcPort }): Replica => {
    const url = `http://127.0.0.1:${port}`;
    const flags = ["--target", service, "--port", `${port}`, "--grpc-port", `${grpcPort}`];
    const child = new Child({
      name,
      command: [process.execPath, compiledPath("cli/main.ts"), "serve", ...flags],
      environment: { PATH: process.env.PATH, ...environment, FRAMEGAUGE_INTERNAL_PORT: `${grpcPort}` },
      log: join(folder, `${name}.log`),
      isReady: async () => (await fetch(`${url}/readyz`, { signal: AbortSignal.timeout(5000) })).ok,
    });
    return { service, child, url, grpcAddress: `127.0.0.1:${grpcPort}` };
  });
  return { replicas, environment };
}
