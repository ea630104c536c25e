import { readFileSync } from "node:fs";
import type { PackageDefinition } from "@grpc/proto-loader";
import { ReflectionService } from "@grpc/reflection";
import protobuf from "protobufjs";
import { compiledPath } from "../../../platform/base/compiled.ts";
import { metadataText, type RpcServer } from "../../../platform/rpc/server.ts";
import type { ApiMethod } from "../../../protos/routes.ts";
import { PROTO_PACKAGE } from "../../../protos/schema.ts";
import type { Access } from "../auth/access.ts";
import type { Handlers } from "./handlers.ts";

export function offerGrpc(server: RpcServer, handlers: Handlers, access: Access): void {
  server.add("FramegaugeService", handlers, async (metadata, signal, method, address) => ({
    ...(await access.admit(method as ApiMethod, { authorization: metadataText(metadata, "authorization"), address })),
    signal,
    idempotencyKey: metadataText(metadata, "idempotency-key"),
  }));
  const fileDescriptorProtos = ["api", "health"].flatMap(fileDescriptors);
  const definition = { all: { fileDescriptorProtos } } as unknown as PackageDefinition;
  const services = [`${PROTO_PACKAGE}.FramegaugeService`, "grpc.health.v1.Health"];
  new ReflectionService(definition, { services }).addToServer(server.grpc);
}

/** Uses buf's descriptors: clients such as grpcurl refuse the ones that proto-loader makes for a `map<>` field. */
function fileDescriptors(name: string): Uint8Array[] {
  const descriptorSet = protobuf.Reader.create(readFileSync(compiledPath(`protos/${name}.binpb`)));
  const files: Uint8Array[] = [];
  // A FileDescriptorSet is one repeated field: a tag, then a file, and so on.
  while (descriptorSet.pos < descriptorSet.len) {
    descriptorSet.uint32();
    files.push(descriptorSet.bytes());
  }
  return files;
}
