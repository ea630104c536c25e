import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import protobuf from "protobufjs";

export const PROTO_PACKAGE = "framegauge.v1";

/** The same folder whether this runs from source or from dist/. */
export const PACKAGE_ROOT: string = dirname(createRequire(import.meta.url).resolve("framegauge/package.json"));
export const PROTO_ROOT: string = join(PACKAGE_ROOT, "protos");

let loaded: protobuf.Root | undefined;

/** Every definition in protos/, with its comments. Types, codecs and OpenAPI all derive from it. */
export function protoRoot(): protobuf.Root {
  if (loaded) return loaded;
  const root = new protobuf.Root();
  root.resolvePath = (_importer, file) => join(PROTO_ROOT, file);
  const files = readdirSync(join(PROTO_ROOT, "framegauge/v1")).map((file) => `framegauge/v1/${file}`);
  root.loadSync(files.sort(), { alternateCommentMode: true }).resolveAll();
  loaded = root;
  return root;
}

export function definitions(): protobuf.ReflectionObject[] {
  return (protoRoot().lookup(PROTO_PACKAGE) as protobuf.Namespace).nestedArray;
}

export function messageType(name: string): protobuf.Type {
  return protoRoot().lookupType(`${PROTO_PACKAGE}.${name}`);
}

export function serviceType(name: string): protobuf.Service {
  return protoRoot().lookupService(`${PROTO_PACKAGE}.${name}`);
}

/** How JSON and TypeScript spell an enum's values: PATTERN_HEAD_PREFERENCE is "head-preference". Zero is never sent. */
export function enumWords(type: protobuf.Enum): Map<string, number> {
  const prefix = type.name.replace(/(?<=.)[A-Z]/g, "_$&").length + 1;
  const named = Object.entries(type.values).filter(([, number]) => number !== 0);
  return new Map(named.map(([name, number]) => [name.slice(prefix).toLowerCase().replaceAll("_", "-"), number]));
}

/**
 * Here an empty list or map counts as absent: most settings belong to one protocol, and a list that is added to a
 * released message is missing from what was stored before.
 */
const SPARSE = new Set(["Settings", "Serving.acceptedFaults", "GateResult.tooSmall"]);

/** Only a field that is marked `optional`, or is sparse, may be absent from what framegauge writes. */
export function isOptional({ partOf, parent, name }: protobuf.Field): boolean {
  return partOf !== null || SPARSE.has(`${parent?.name}`) || SPARSE.has(`${parent?.name}.${name}`);
}

export function isStruct(type: protobuf.ReflectionObject | null): boolean {
  return type?.fullName === ".google.protobuf.Struct";
}

export function lowerFirst(name: string): string {
  return name.charAt(0).toLowerCase() + name.slice(1);
}

/** These messages, and all the messages and enums in them. */
export function reachedFrom(roots: protobuf.Type[]): Set<protobuf.Type | protobuf.Enum> {
  const reached = new Set<protobuf.Type | protobuf.Enum>(roots);
  for (const type of reached) {
    for (const { resolvedType } of type instanceof protobuf.Type ? type.fieldsArray : []) {
      if (resolvedType && !isStruct(resolvedType)) reached.add(resolvedType);
    }
  }
  return reached;
}

/** What the public API and the webhooks can carry, which leaves out events and the calls between services. */
export function publicTypes(): (protobuf.Type | protobuf.Enum)[] {
  const { methodsArray } = serviceType("FramegaugeService");
  const roots = [
    ...methodsArray.flatMap((rpc) => [rpc.requestType, rpc.responseType]),
    "WebhookMessage",
    "ErrorDetail",
  ];
  return [...reachedFrom(roots.map(messageType))].sort((a, b) => (a.name < b.name ? -1 : 1));
}
