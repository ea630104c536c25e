// Two clients of the public API with one shape, built from what a user has: /openapi.json, and the .proto files.
import { join } from "node:path";
import { promisify } from "node:util";
import { credentials, loadPackageDefinition, Metadata, status } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { Ajv2020 } from "ajv/dist/2020.js";
import supertest from "supertest";
import { expect } from "vitest";
import { PACKAGE_ROOT } from "../../protos/schema.ts";

/** Every response, refusals too, is checked against the server's OpenAPI document. */
export async function restClient({ url }) {
  const http = supertest(url);
  const { body: document } = await http.get("/openapi.json").expect(200);
  const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(document, "api");
  const operations = Object.entries(document.paths).flatMap(([path, verbs]) =>
    Object.entries(verbs).map(([verb, operation]) => ({ path, verb, ...operation })),
  );

  function checked({ $ref }, value) {
    const validate = ajv.getSchema(`api${$ref}`);
    validate(value);
    expect(validate.errors).toBeNull();
    return value;
  }

  async function call(method, message = {}, key = undefined) {
    const { path, verb, responses } = operations.find(({ operationId }) => operationId === method);
    const fields = Object.fromEntries(Object.entries(message).filter(([name]) => !path.includes(`{${name}}`)));
    const request = http[verb](path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(message[name])));
    if (key) request.set("Idempotency-Key", key);
    const response = await (verb === "get" ? request.query(fields) : request.send(fields)).responseType("blob");
    const { content } = responses[response.status] ?? responses.default;
    if (content["*/*"]) return { contentType: response.type, data: response.body };
    const { schema } = content[response.type];
    const text = response.body.toString();
    if (response.type === "text/event-stream") {
      return [...text.matchAll(/^data: (.*)\n\n/gm)].map(([, data]) => checked(schema, JSON.parse(data)));
    }
    const body = checked(schema, JSON.parse(text));
    if (response.ok) return body;
    expect(body.status).toBe(response.status);
    throw Object.assign(new Error(body.detail), body);
  }
  return { call, close: () => undefined };
}

export function loadProtos(file, folder = join(PACKAGE_ROOT, "protos")) {
  return loadSync(file, { includeDirs: [folder], enums: String, longs: Number, defaults: true });
}

const ENUMS = { state: "EVALUATION_STATE", outcome: "OUTCOME", format: "EXPORT_FORMAT" };
const ENUM_NAME = /^(?:EVALUATION_STATE|OUTCOME|PROTOCOL|CONTEXT|SPEAKER|FINISH|PATTERN|VERDICT)_([A-Z_]+)$/;

/** OUTCOME_FAILED on the wire is "failed" in JSON. */
function inJsonWords(message) {
  return JSON.parse(JSON.stringify(message), (key, value) => {
    const name = key !== "reason" && typeof value === "string" && ENUM_NAME.exec(value)?.[1];
    return name ? name.toLowerCase().replaceAll("_", "-") : value;
  });
}

export function grpcClient({ grpcAddress }) {
  const definition = loadProtos("framegauge/v1/api.proto");
  const { FramegaugeService } = loadPackageDefinition(definition).framegauge.v1;
  const client = new FramegaugeService(grpcAddress, credentials.createInsecure());
  const errorDetail = loadProtos("framegauge/v1/problem.proto")["framegauge.v1.ErrorDetail"];

  async function send(method, message, metadata) {
    if (!client[method].responseStream) {
      return inJsonWords(await promisify(client[method]).call(client, message, metadata));
    }
    const messages = await client[method](message, metadata).toArray();
    if (!messages[0].data) return inJsonWords(messages);
    const [contentType] = messages[0].contentType.split(";");
    return { contentType, data: Buffer.concat(messages.map(({ data }) => data)) };
  }

  function call(method, message = {}, key = undefined) {
    const metadata = new Metadata();
    if (key) metadata.set("idempotency-key", key);
    const fields = Object.entries(message).map(([name, value]) => [
      name,
      ENUMS[name] ? `${ENUMS[name]}_${value.toUpperCase()}` : value,
    ]);
    return send(method, Object.fromEntries(fields), metadata).catch((error) => {
      const [detail] = error.metadata.get("framegauge-error-bin");
      throw Object.assign(new Error(error.details), { status: status[error.code] }, errorDetail.deserialize(detail));
    });
  }
  return { call, close: () => client.close() };
}
