import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Lifecycle } from "../../platform/base/lifecycle.ts";
import type { Child } from "./child.ts";
import { createKafka, type KafkaOptions, type LocalKafka } from "./kafka.ts";
import { createPostgres, type LocalPostgres } from "./postgres.ts";
import { createServices, type LocalServices, type ServicesOptions } from "./services.ts";

export interface LocalCluster extends LocalServices {
  folder: string;
  postgres: LocalPostgres;
  kafka: LocalKafka;
  stop(): Promise<void>;
}

export type ClusterOptions = Pick<ServicesOptions, "replicas" | "port" | "environment">;

/** Kafka, Postgres and the five services, as processes on loopback, in a folder that is removed when they stop. */
export async function startCluster(options: ClusterOptions = {}): Promise<LocalCluster> {
  const lifecycle = new Lifecycle();
  try {
    const { folder, postgres, kafka } = await startServers(lifecycle);
    const services = await createServices({ ...options, folder, databaseUrl: postgres.url, broker: kafka.broker });
    await startTogether(
      services.replicas.map(({ child }) => child),
      lifecycle,
    );
    return { ...services, folder, postgres, kafka, stop: () => lifecycle.stop() };
  } catch (error) {
    await lifecycle.stop();
    throw error;
  }
}

export async function startServers(
  lifecycle: Lifecycle,
  settings: { postgres?: Record<string, string>; kafka?: KafkaOptions } = {},
): Promise<Pick<LocalCluster, "folder" | "postgres" | "kafka">> {
  const folder = await mkdtemp(join(tmpdir(), "framegauge-cluster-"));
  lifecycle.onStop(() => rm(folder, { recursive: true, force: true }));
  const creating = [createPostgres(folder, settings.postgres), createKafka(folder, settings.kafka)] as const;
  // Waits for both, so that neither is still writing when the other's failure removes the folder.
  await Promise.allSettled(creating);
  const [postgres, kafka] = await Promise.all(creating);
  await startTogether([postgres.child, kafka.child], lifecycle);
  return { folder, postgres, kafka };
}

export async function startTogether(children: Child[], lifecycle: Lifecycle): Promise<void> {
  lifecycle.onStop(() => Promise.all(children.map((child) => child.stop())));
  await Promise.all(children.map((child) => child.start()));
}
