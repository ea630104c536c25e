import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { Child, freePort, tied } from "./child.ts";

/** Where `make cluster` has Maven put the jars of pom.xml. */
const JARS = join(PACKAGE_ROOT, ".cache/kafka/*");
/** The quick compiler alone starts a broker in half the time. */
const JAVA = ["-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-cp", JARS];

export interface LocalKafka {
  child: Child;
  broker: string;
}

export interface KafkaOptions {
  /** Listeners in addition to the plaintext one, such as SASL_SSL://127.0.0.1:9094. */
  listeners?: string[];
  /** Such as SCRAM-SHA-512=[name=ada,password=secret]. */
  users?: string[];
  settings?: Record<string, string>;
}

/** A single-node Kafka on free loopback ports. */
export async function createKafka(
  folder: string,
  { listeners: more = [], users = [], settings }: KafkaOptions = {},
): Promise<LocalKafka> {
  const port = await freePort();
  const [broker, controller] = [`127.0.0.1:${port}`, `127.0.0.1:${await freePort()}`];
  const listeners = [`PLAINTEXT://${broker}`, `CONTROLLER://${controller}`, ...more].join();
  const properties = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.quorum.bootstrap.servers": controller,
    listeners,
    "advertised.listeners": listeners,
    "controller.listener.names": "CONTROLLER",
    "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL",
    "log.dirs": join(folder, "kafka"),
    "auto.create.topics.enable": false,
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    // A broker that was killed may register again only when its old session has run out.
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 3000,
    ...settings,
  };
  const file = join(folder, "kafka.properties");
  await writeFile(
    file,
    Object.entries(properties).map(([name, value]) => `${name}=${value}\n`),
  );
  const clusterId = randomBytes(16).toString("base64url");
  const format = ["kafka.tools.StorageTool", "format", "--standalone", `--cluster-id=${clusterId}`, "-c", file];
  await promisify(execFile)(
    "setpriv",
    tied(["java", ...JAVA, ...format, ...users.map((user) => `--add-scram=${user}`)]),
  );

  const child = new Child({
    name: "Kafka",
    command: ["java", ...JAVA, "kafka.Kafka", file],
    log: join(folder, "kafka.log"),
    async isReady() {
      const socket = connect(port, "127.0.0.1");
      await once(socket, "connect").finally(() => socket.destroy());
      return true;
    },
  });
  return { child, broker };
}
