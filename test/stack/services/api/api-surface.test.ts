import { once } from "node:events";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { credentials, loadPackageDefinition } from "@grpc/grpc-js";
import { loadFileDescriptorSetFromObject } from "@grpc/proto-loader";
import { Validator } from "@seriousme/openapi-schema-validator";
import { protoPath as healthProto } from "grpc-health-check";
import descriptor from "protobufjs/ext/descriptor/index.js";
import supertest from "supertest";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "../../../../protos/schema.ts";
import { loadProtos } from "../../../support/api-clients.ts";
import { startEmbedded } from "../../../support/platform.ts";

let platform;
let http;

beforeAll(async () => {
  platform = await startEmbedded();
  http = supertest(platform.url);
});
afterAll(() => platform.stop());

function connect(Service) {
  const client = new Service(platform.grpcAddress, credentials.createInsecure());
  onTestFinished(() => client.close());
  return client;
}

test("/openapi.json is valid, and has the promised routes", async () => {
  const { body } = await http.get("/openapi.json").expect(200);
  expect(await new Validator().validate(body)).toEqual({ valid: true });
  const promised = ["datasets", "models", "models/{model}/checkpoints", "evaluations"].concat(
    ["report", "trials", "events"].map((part) => `evaluations/{id}/${part}`),
  );
  expect(Object.keys(body.paths)).toEqual(expect.arrayContaining(promised.map((path) => `/v1/${path}`)));
});

test.each(["/healthz", "/readyz"])("%s answers", async (path) => {
  expect((await http.get(path).expect(200)).body).toEqual({ status: "ok" });
});

const createModel = () => http.post("/v1/models");

test.each([
  ["an unknown route", () => http.get("/v1/nothing"), 404, "ROUTE_NOT_FOUND"],
  ["a broken path", () => http.get("/v1/models/%E0"), 400, "REQUEST_INVALID"],
  ["broken JSON", () => createModel().type("json").send("{"), 400, "REQUEST_INVALID"],
  ["a list for a body", () => createModel().send([]), 400, "REQUEST_INVALID"],
  ["a form", () => createModel().type("form").send({ name: "m" }), 400, "REQUEST_INVALID"],
  ["a misspelt field", () => createModel().send({ name: "m", nmae: "m" }), 400, "REQUEST_INVALID"],
  ["a word for a number", () => http.get("/v1/models?pageSize=many"), 400, "REQUEST_INVALID"],
  ["another site's page", () => createModel().set("origin", "http://example.test"), 403, "NOT_LOCAL"],
])("%s gets an RFC 9457 problem", async (_, send, status, reason) => {
  const { body } = await send()
    .expect(status)
    .expect("content-type", /^application\/problem\+json/);
  expect(body).toMatchObject({ type: "about:blank", title: expect.any(String), detail: expect.any(String), reason });
});

test.each(["", "framegauge.v1.FramegaugeService"])("gRPC health says that %j is serving", async (service) => {
  const client = connect(loadPackageDefinition(loadProtos(healthProto, dirname(healthProto))).grpc.health.v1.Health);
  expect(await promisify(client.check).call(client, { service })).toEqual({ status: "SERVING" });
});

test("gRPC reflection gives enough to make a call, with maps as protoc describes them", async () => {
  const folder = join(PACKAGE_ROOT, "node_modules/@grpc/reflection/build/proto");
  const { reflection } = loadPackageDefinition(loadProtos("grpc/reflection/v1/reflection.proto", folder)).grpc;
  const stream = connect(reflection.v1.ServerReflection).serverReflectionInfo();
  const ask = (request) => stream.write(request) && once(stream, "data").then(([response]) => response);

  const name = "framegauge.v1.FramegaugeService";
  const { service } = (await ask({ listServices: "*" })).listServicesResponse;
  expect(service).toEqual([{ name }, { name: "grpc.health.v1.Health" }]);
  const { fileDescriptorProto } = (await ask({ fileContainingSymbol: name })).fileDescriptorResponse;
  stream.end();
  const file = fileDescriptorProto.map((bytes) => descriptor.FileDescriptorProto.decode(bytes));
  const checkpoint = file.flatMap(({ messageType }) => messageType).find(({ name }) => name === "Checkpoint");
  expect(checkpoint.nestedType).toMatchObject([{ name: "LabelsEntry", options: { mapEntry: true } }]);

  const client = connect(
    loadPackageDefinition(loadFileDescriptorSetFromObject({ file })).framegauge.v1.FramegaugeService,
  );
  expect(await promisify(client.createModel).call(client, { name: "reflected" })).toMatchObject({ name: "reflected" });
});
