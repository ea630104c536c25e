import { once } from "node:events";
import { isIPv6 } from "node:net";
import { promisify } from "node:util";
import {
  type Metadata,
  Server,
  type ServerCredentials,
  type ServerDuplexStream,
  type sendUnaryData,
  type UntypedHandleCall,
} from "@grpc/grpc-js";
import { HealthImplementation } from "grpc-health-check";
import { PROTO_PACKAGE } from "../../protos/schema.ts";
import type { Services } from "../../protos/types.ts";
import type { Log } from "../observability/log.ts";
import type { Instruments } from "../observability/metrics.ts";
import { type AnyMethod, LARGEST_MESSAGE_BYTES, type Methods, serviceDefinition } from "./contract.ts";
import { publicError } from "./errors.ts";
import { toStatus } from "./status.ts";

/** Decides who is calling, or throws. */
export type Admit<Context> = (
  metadata: Metadata,
  signal: AbortSignal,
  method: string,
  address: string,
) => Promise<Context> | Context;

/** The four kinds of server call differ only in which of these members they use. */
type ServerCall = ServerDuplexStream<unknown, unknown> & { request?: unknown };

export class RpcServer {
  readonly grpc: Server;
  readonly #health = new HealthImplementation({ "": "NOT_SERVING" });
  readonly #served = [""];
  readonly #log: Log;

  readonly #instruments: Instruments;

  constructor(log: Log, instruments: Instruments, largestRequestBytes = LARGEST_MESSAGE_BYTES) {
    this.grpc = new Server({ "grpc.max_receive_message_length": largestRequestBytes });
    this.#instruments = instruments;
    this.#log = log;
    this.#health.addToServer(this.grpc);
  }

  add<Name extends keyof Services, Context>(
    name: Name,
    methods: Methods<Services[Name], Context>,
    admit: Admit<Context>,
  ): void {
    const definition = serviceDefinition(name);
    const handlers = Object.entries(definition).map(([method, { requestStream, responseStream }]) => {
      const handler = (methods as Record<string, unknown>)[method] as AnyMethod<Context>;
      const serve = async (call: ServerCall, respond?: sendUnaryData<unknown>): Promise<void> => {
        const started = performance.now();
        let code = "ok";
        const listening = new AbortController();
        call.once("cancelled", () => listening.abort());
        try {
          const context = await admit(call.metadata, listening.signal, method, call.getPeer().replace(/:\d+$/, ""));
          const request = requestStream ? call.iterator({ destroyOnReturn: false }) : call.request;
          const result = handler(request, context);
          if (responseStream) await stream(result as AsyncIterable<unknown>, call, listening.signal);
          else respond?.(null, await result);
        } catch (error) {
          const refusal = listening.signal.aborted ? undefined : publicError(error, this.#log.child({ method }));
          code = refusal?.code ?? "cancelled";
          if (refusal && responseStream) call.emit("error", toStatus(refusal));
          else if (refusal) respond?.(toStatus(refusal));
        }
        this.#instruments.observeRequest("grpc", `${name}/${method}`, code, (performance.now() - started) / 1000);
      };
      return [method, serve as UntypedHandleCall];
    });
    this.grpc.addService(definition, Object.fromEntries(handlers));
    this.#served.push(`${PROTO_PACKAGE}.${name}`);
  }

  setServing(serving: boolean): void {
    for (const name of this.#served) this.#health.setStatus(name, serving ? "SERVING" : "NOT_SERVING");
  }

  /** Returns the port, which the system picks when 0 is asked for. */
  listen(host: string, port: number, credentials: ServerCredentials): Promise<number> {
    return promisify(this.grpc.bindAsync.bind(this.grpc))(hostAndPort(host, port), credentials);
  }

  async close(graceMs: number): Promise<void> {
    const deadline = setTimeout(() => this.grpc.forceShutdown(), graceMs);
    await new Promise((resolve) => this.grpc.tryShutdown(resolve));
    clearTimeout(deadline);
  }
}

export function hostAndPort(host: string, port: number): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

export function metadataText(metadata: Metadata, key: string): string | undefined {
  return metadata.get(key)[0]?.toString();
}

async function stream(responses: AsyncIterable<unknown>, call: ServerCall, signal: AbortSignal): Promise<void> {
  for await (const response of responses) {
    if (!call.write(response)) await once(call, "drain", { signal });
  }
  call.end();
}
