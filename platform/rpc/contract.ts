import type { ServiceDefinition } from "@grpc/grpc-js";
import { fromJSON } from "@grpc/proto-loader";
import type protobuf from "protobufjs";
import { fromWire, toWire, WIRE_OPTIONS } from "../../protos/codec.ts";
import { lowerFirst, PROTO_PACKAGE, protoRoot, serviceType } from "../../protos/schema.ts";
import type { Services } from "../../protos/types.ts";

/** Who is asking, and whether they are still listening. */
export interface Caller {
  team: string;
  signal: AbortSignal;
}

/** A service's methods as functions. Its server and its client have this same shape. */
export type Methods<Service, Context = Caller> = {
  [Name in keyof Service]: Service[Name] extends { kind: infer Kind; request: infer Request; response: infer Response }
    ? Kind extends "upload"
      ? (requests: AsyncIterable<Request>, context: Context) => Promise<Response>
      : (request: Request, context: Context) => Kind extends "download" ? AsyncIterable<Response> : Promise<Response>
    : never;
};

/** The generic form of a method, for transport code. */
export type AnyMethod<Context> = (request: unknown, context: Context) => Promise<unknown> | AsyncIterable<unknown>;

export const TEAM_METADATA = "framegauge-team";
export const LARGEST_MESSAGE_BYTES = 256 * 1024 * 1024;

let loaded: Record<string, unknown> | undefined;

/** The gRPC definition of a service, by method name in lowerCamelCase, reading and writing our plain objects. */
export function serviceDefinition(name: keyof Services): ServiceDefinition {
  loaded ??= fromJSON(protoRoot().toJSON(), WIRE_OPTIONS);
  const wire = loaded[`${PROTO_PACKAGE}.${name}`] as ServiceDefinition;
  const methods = serviceType(name).methodsArray.map((method) => {
    const raw = wire[method.name] as ServiceDefinition[string];
    const request = method.resolvedRequestType as protobuf.Type;
    const response = method.resolvedResponseType as protobuf.Type;
    const plain: ServiceDefinition[string] = {
      ...raw,
      requestSerialize: (value) => raw.requestSerialize(toWire(request, value)),
      requestDeserialize: (bytes) => fromWire(request, raw.requestDeserialize(bytes)),
      responseSerialize: (value) => raw.responseSerialize(toWire(response, value)),
      responseDeserialize: (bytes) => fromWire(response, raw.responseDeserialize(bytes)),
    };
    return [lowerFirst(method.name), plain];
  });
  return Object.fromEntries(methods);
}
