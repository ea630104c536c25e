import { Readable } from "node:stream";
import {
  type CallOptions,
  type ChannelCredentials,
  Client,
  Metadata,
  type MethodDefinition,
  type requestCallback,
  type ServiceError,
} from "@grpc/grpc-js";
import { service as health } from "grpc-health-check";
import type { Services } from "../../protos/types.ts";
import { type Caller, LARGEST_MESSAGE_BYTES, type Methods, serviceDefinition, TEAM_METADATA } from "./contract.ts";
import { fromStatus } from "./status.ts";

/** Long enough to check every video of a large dataset. Callers that leave cancel sooner. */
const DEADLINE_MS = 60 * 60 * 1000;

const HEALTH_DEADLINE_MS = 2000;

const CHANNEL_OPTIONS = {
  "grpc.max_receive_message_length": LARGEST_MESSAGE_BYTES,
  "grpc.service_config": JSON.stringify({ loadBalancingConfig: [{ round_robin: {} }] }),
  "grpc.initial_reconnect_backoff_ms": 100,
  "grpc.max_reconnect_backoff_ms": 1000,
  "grpc.dns_min_time_between_resolutions_ms": 2000,
  // A peer that is frozen or gone fails its calls, instead of holding them until the deadline.
  "grpc.keepalive_time_ms": 10_000,
  "grpc.keepalive_timeout_ms": 20_000,
  "grpc.enable_http_proxy": 0,
};

export interface Peer {
  /** The service's name in error messages. */
  service: string;
  address: string;
  credentials: ChannelCredentials;
  token?: string;
}

export interface RpcClient<Name extends keyof Services> {
  methods: Methods<Services[Name]>;
  /** The result of the peer's health check, or false when it does not answer. */
  isServing(): Promise<boolean>;
  close(): void;
}

type Definition = MethodDefinition<unknown, unknown>;

export function connectRpc<Name extends keyof Services>(name: Name, peer: Peer): RpcClient<Name> {
  const client = new Client(peer.address, peer.credentials, CHANNEL_OPTIONS);

  function envelope({ team, signal }: Caller): [Metadata, CallOptions] {
    signal.throwIfAborted();
    const metadata = new Metadata();
    if (peer.token) metadata.set("authorization", `Bearer ${peer.token}`);
    metadata.set(TEAM_METADATA, team);
    return [metadata, { deadline: Date.now() + DEADLINE_MS }];
  }

  /** Settles with the one response of the call that `start` makes. */
  function respond(
    signal: AbortSignal,
    start: (done: requestCallback<unknown>) => { cancel(): void },
  ): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const cancel = (): void => call.cancel();
      const call = start((error, response) => {
        signal.removeEventListener("abort", cancel);
        if (error) reject(fromStatus(error, peer.service));
        else resolve(response);
      });
      signal.addEventListener("abort", cancel);
    });
  }

  const unary =
    ({ path, requestSerialize, responseDeserialize }: Definition) =>
    (request: unknown, caller: Caller) =>
      respond(caller.signal, (done) =>
        client.makeUnaryRequest(path, requestSerialize, responseDeserialize, request, ...envelope(caller), done),
      );

  const upload =
    ({ path, requestSerialize, responseDeserialize }: Definition) =>
    async (requests: AsyncIterable<unknown>, caller: Caller) => {
      const source = Readable.from(requests, { highWaterMark: 1 });
      const response = respond(caller.signal, (done) => {
        const call = client.makeClientStreamRequest(
          path,
          requestSerialize,
          responseDeserialize,
          ...envelope(caller),
          done,
        );
        source.on("error", () => call.cancel()).pipe(call);
        return call;
      });
      try {
        return await response;
      } catch (error) {
        // If our own request stream failed, reports that error rather than blaming the peer.
        throw source.errored ?? error;
      } finally {
        // A peer that answers early reads no more.
        source.destroy();
      }
    };

  const download = ({ path, requestSerialize, responseDeserialize }: Definition) =>
    async function* (request: unknown, caller: Caller): AsyncIterable<unknown> {
      const call = client.makeServerStreamRequest(
        path,
        requestSerialize,
        responseDeserialize,
        request,
        ...envelope(caller),
      );
      const cancel = (): void => call.cancel();
      caller.signal.addEventListener("abort", cancel);
      try {
        yield* call;
      } catch (error) {
        throw fromStatus(error as ServiceError, peer.service);
      } finally {
        caller.signal.removeEventListener("abort", cancel);
        call.on("error", () => undefined).cancel();
      }
    };

  const methods = Object.entries(serviceDefinition(name)).map(([method, definition]) => {
    const kind = definition.requestStream ? upload : definition.responseStream ? download : unary;
    return [method, kind(definition)];
  });

  function isServing(): Promise<boolean> {
    const { path, requestSerialize, responseDeserialize } = health.Check as Definition;
    const options = { deadline: Date.now() + HEALTH_DEADLINE_MS };
    return new Promise((resolve) =>
      client.makeUnaryRequest(
        path,
        requestSerialize,
        responseDeserialize,
        { service: "" },
        options,
        (_error, response) => resolve((response as { status?: string } | undefined)?.status === "SERVING"),
      ),
    );
  }

  return { methods: Object.fromEntries(methods), isServing, close: () => client.close() };
}
