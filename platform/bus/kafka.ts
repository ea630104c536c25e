import { createRequire } from "node:module";
import type { ConnectionOptions } from "node:tls";
import kafkajs, { type Admin, type EachBatchPayload, type Kafka, type Producer, type SASLOptions } from "kafkajs";
import { groupBy, paginate } from "../../core/base/collections.ts";
import { messageOf } from "../../core/base/errors.ts";
import { backoffMs, pause } from "../../core/base/retry.ts";
import { TOPICS } from "../../protos/topics.ts";
import { OUTAGE_RETRY } from "../base/outages.ts";
import { untilAborted } from "../base/waiting.ts";
import type { Log } from "../observability/log.ts";
import { type Envelope, LARGEST_EVENT_BYTES } from "./envelope.ts";
import type { Lag, Subscription, Transport } from "./transport.ts";

export interface KafkaOptions {
  brokers: string[];
  /** Starts the name of every topic and consumer group. */
  prefix: string;
  partitions: number;
  /** Default: the broker's. */
  replication?: number;
  /** How long before a dead consumer's partitions are reassigned. */
  sessionMs: number;
  tls?: ConnectionOptions;
  sasl?: { mechanism: "plain" | "scram-sha-256" | "scram-sha-512"; username: string; password: string };
  log: Log;
}

/** Our own loops retry forever, so the library is set to give up quickly. */
const RETRY = { retries: 2, initialRetryTime: 100, restartOnFailure: async () => false };
const REQUEST_DEADLINE_MS = 15_000;
const RECORD_OVERHEAD_BYTES = 100;

/** Events over Kafka, keyed by evaluation. It starts without a broker, and is not ready until there is one. */
export class KafkaTransport implements Transport {
  readonly #options: KafkaOptions;
  readonly #kafka: Kafka;
  readonly #admin: Admin;
  readonly #producer: Producer;
  readonly #closing = new AbortController();
  /** By service: why it is not consuming now. */
  readonly #troubles = new Map<string, string>();
  #subscriptions: Subscription[] = [];
  #consuming: Promise<unknown> | undefined;
  #prepared: Promise<void> | undefined;

  constructor(options: KafkaOptions) {
    stopIdleSpinning();
    this.#options = options;
    this.#kafka = new kafkajs.Kafka({
      clientId: "framegauge",
      brokers: options.brokers,
      ssl: options.tls,
      sasl: options.sasl as SASLOptions | undefined,
      connectionTimeout: 5000,
      // A request to join a group is answered only when the other members have joined, or their sessions have run out.
      requestTimeout: options.sessionMs + REQUEST_DEADLINE_MS,
      retry: RETRY,
      // Each failure also reaches one of our loops, which logs it once.
      logLevel: kafkajs.logLevel.NOTHING,
    });
    this.#admin = this.#kafka.admin();
    const createPartitioner = kafkajs.Partitioners.DefaultPartitioner;
    this.#producer = this.#kafka.producer({ allowAutoTopicCreation: false, createPartitioner });
  }

  async start(subscriptions: Subscription[]): Promise<void> {
    this.#subscriptions = subscriptions;
    this.#consuming = Promise.all(subscriptions.map((subscription) => this.#keepConsuming(subscription)));
  }

  async send(envelopes: Envelope[]): Promise<void> {
    await this.#prepare();
    // The broker's limit is on a partition's share of a request, not on each event.
    for (const page of paginate(
      envelopes,
      LARGEST_EVENT_BYTES,
      ({ payload }) => payload.length + RECORD_OVERHEAD_BYTES,
    )) {
      const topicMessages = [...groupBy(page, ({ topic }) => topic)].map(([topic, events]) => ({
        topic: this.#name(topic),
        messages: events.map(({ evaluation, payload }) => ({ key: evaluation, value: Buffer.from(payload) })),
      }));
      await this.#producer.sendBatch({ acks: -1, topicMessages }).catch(withCause);
    }
  }

  async check(): Promise<void> {
    // First, since the library retries for longer than a probe waits, and the probe would name no cause.
    for (const [service, trouble] of this.#troubles) throw new Error(`${service} is not consuming: ${trouble}`);
    await this.#prepare();
    await this.#admin.describeCluster().catch(withCause);
  }

  async lag(): Promise<Lag[]> {
    const lags: Lag[] = [];
    for (const { service, topics } of this.#subscriptions) {
      const names = topics.map((topic) => this.#name(topic));
      for (const { topic, partitions } of await this.#admin.fetchOffsets({
        groupId: this.#name(service),
        topics: names,
      })) {
        const committed = new Map(partitions.map(({ partition, offset }) => [partition, Number(offset)]));
        const behind = (await this.#admin.fetchTopicOffsets(topic)).map(
          ({ partition, high, low }) => Number(high) - Math.max(Number(low), committed.get(partition) ?? 0),
        );
        lags.push({ service, topic: topic.slice(this.#name("").length), events: behind.reduce((a, b) => a + b, 0) });
      }
    }
    return lags;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#consuming;
    await this.#prepared?.catch(() => undefined);
    await Promise.all([this.#producer.disconnect(), this.#admin.disconnect()]);
  }

  #name(suffix: string): string {
    return `${this.#options.prefix}.${suffix}`;
  }

  /** Connects and creates the missing topics, once. Replicas may do so together: a topic that exists is no error. */
  #prepare(): Promise<void> {
    const prepare = async (): Promise<void> => {
      await Promise.all([this.#admin.connect(), this.#producer.connect()]);
      const existing = await this.#admin.listTopics();
      const { partitions: numPartitions, replication: replicationFactor = -1 } = this.#options;
      const topics = Object.keys(TOPICS)
        .map((topic) => ({ topic: this.#name(topic), numPartitions, replicationFactor }))
        .filter(({ topic }) => !existing.includes(topic));
      if (topics.length > 0) await this.#admin.createTopics({ topics, waitForLeaders: false, timeout: 30_000 });
    };
    this.#prepared ??= prepare().catch((error) => {
      this.#prepared = undefined;
      return withCause(error);
    });
    return this.#prepared;
  }

  async #keepConsuming(subscription: Subscription): Promise<void> {
    const { service } = subscription;
    const { signal } = this.#closing;
    let failures = 0;
    this.#troubles.set(service, "it has yet to join its group");
    while (!signal.aborted) {
      await this.#consume(subscription, () => {
        failures = 0;
        this.#troubles.delete(service);
      }).catch((error) => {
        if (signal.aborted) return;
        this.#troubles.set(service, causeOf(error));
        this.#options.log.warn({ service, cause: causeOf(error) }, "cannot consume from Kafka");
      });
      await pause(backoffMs(++failures, OUTAGE_RETRY), signal);
    }
  }

  /** Runs one consumer until it crashes or the transport closes. */
  async #consume(subscription: Subscription, onJoined: () => void): Promise<void> {
    await this.#prepare();
    const { sessionMs } = this.#options;
    const consumer = this.#kafka.consumer({
      groupId: this.#name(subscription.service),
      allowAutoTopicCreation: false,
      sessionTimeout: sessionMs,
      rebalanceTimeout: sessionMs,
      // The library sends heartbeats only between fetches.
      heartbeatInterval: sessionMs / 6,
      maxWaitTimeInMs: Math.round(sessionMs / 6),
      retry: RETRY,
    });
    consumer.on(consumer.events.GROUP_JOIN, onJoined);
    const crashed = new Promise((_resolve, reject) =>
      consumer.on(consumer.events.CRASH, ({ payload }) => reject(payload.error)),
    );
    const run = async (): Promise<void> => {
      await consumer.connect();
      await consumer.subscribe({ topics: subscription.topics.map((topic) => this.#name(topic)), fromBeginning: true });
      await consumer.run({ eachBatchAutoResolve: false, eachBatch: (batch) => this.#deliver(subscription, batch) });
    };
    try {
      await Promise.race([run(), crashed]);
      await untilAborted(crashed, this.#closing.signal);
    } finally {
      await consumer.disconnect();
    }
  }

  /** An offset is committed only after its event has been handled. */
  async #deliver({ deliver }: Subscription, payload: EachBatchPayload): Promise<void> {
    const { batch, resolveOffset, heartbeat, isRunning, isStale } = payload;
    const topic = batch.topic.slice(this.#name("").length);
    for (const { key, value, offset } of batch.messages) {
      if (!isRunning() || isStale()) return;
      const evaluation = /^[\w-]{1,64}$/.exec(key?.toString() ?? "")?.[0] ?? null;
      await deliver({ topic, evaluation, payload: value ?? Buffer.alloc(0) }, heartbeat);
      resolveOffset(offset);
      await heartbeat();
    }
  }
}

/** The library wraps what the broker or TLS said in errors of its own, such as "Topic creation errors". */
function causeOf(error: unknown): string {
  const { cause, errors = [], type } = error as { cause?: unknown; errors?: unknown[]; type?: string };
  const inner = cause ?? errors[0];
  return inner ? causeOf(inner) : `${messageOf(error)}${type ? ` (${type})` : ""}`;
}

function withCause(error: unknown): never {
  throw new Error(causeOf(error));
}

interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests(): void;
}

let spinningStopped = false;

/** kafkajs 2.2.4 re-arms a 1 ms timer for each connection even when no request waits, which keeps an idle core busy. */
function stopIdleSpinning(): void {
  if (spinningStopped) return;
  spinningStopped = true;
  const queue: RequestQueue = createRequire(import.meta.url)("kafkajs/src/network/requestQueue").prototype;
  const schedule = queue.scheduleCheckPendingRequests;
  queue.scheduleCheckPendingRequests = function (this: RequestQueue) {
    if (this.pending.length > 0) schedule.call(this);
  };
}
