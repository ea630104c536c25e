import protobuf from "protobufjs";
import { VERSION } from "../../../platform/base/version.ts";
import { hasBody, type Operation, operations } from "../../../protos/routes.ts";
import { enumWords, isOptional, isStruct, messageType } from "../../../protos/schema.ts";

type Schema = Record<string, unknown>;

const SCALARS: Record<string, Schema> = {
  string: { type: "string" },
  bool: { type: "boolean" },
  int32: { type: "integer", format: "int32" },
  int64: { type: "integer", format: "int64" },
  double: { type: "number" },
};

const API_KEY_SCHEME = {
  type: "http",
  scheme: "bearer",
  description:
    "A team's API key. Each operation names the lowest role that may call it: read, write or admin. " +
    "A server that has never had a key needs none, and answers on loopback only.",
};

/** OpenAPI 3.1 for the REST API, from the same .proto files as gRPC. */
export function openApiDocument(): Schema {
  const components = new Components();
  const paths: Record<string, Schema> = {};
  for (const operation of operations()) {
    paths[operation.path] = {
      ...paths[operation.path],
      [operation.verb.toLowerCase()]: describe(operation, components),
    };
  }
  const text = { type: "string" };
  const problems = { type: "array", items: components.reference(messageType("Problem")) };
  const properties = { type: text, title: text, status: { type: "integer" }, detail: text, reason: text, problems };
  const problemDocument = {
    type: "object",
    description: "RFC 9457.",
    required: Object.keys(properties),
    properties: { ...properties, retryAfterSeconds: { type: "integer" } },
  };
  return {
    openapi: "3.1.0",
    info: { title: "framegauge", version: VERSION, description: "Finds where a video language model is blind." },
    paths,
    components: {
      schemas: { ...components.schemas, ProblemDocument: problemDocument },
      securitySchemes: { apiKey: API_KEY_SCHEME },
    },
  };
}

function describe(operation: Operation, components: Components): Schema {
  const { method, description, verb, request, response, pathFields, takes, returns, creates, role } = operation;
  const inBody = !hasBody({ verb }) ? [] : request.fieldsArray.filter(({ name }) => !pathFields.includes(name));
  const parameters: Schema[] = request.fieldsArray
    .filter((field) => !inBody.includes(field))
    .map((field) => ({
      name: field.name,
      in: pathFields.includes(field.name) ? "path" : "query",
      required: !isOptional(field),
      schema: components.field(field),
    }));
  if (creates) parameters.push({ name: "Idempotency-Key", in: "header", schema: { type: "string", maxLength: 200 } });
  const body = { ...components.object(inBody, false), additionalProperties: false };
  const bodyContent = takes === "file" ? { "application/octet-stream": {} } : { "application/json": { schema: body } };
  const content =
    returns === "file"
      ? { "*/*": {} }
      : { [returns === "json" ? "application/json" : "text/event-stream"]: { schema: components.reference(response) } };
  const problem = { "application/problem+json": { schema: { $ref: "#/components/schemas/ProblemDocument" } } };
  return {
    operationId: method,
    summary: description,
    security: [{ apiKey: [role] }],
    parameters,
    requestBody: inBody.length > 0 ? { required: true, content: bodyContent } : undefined,
    responses: {
      [creates ? 201 : 200]: { description: returns === "events" ? "The data of each event." : "Done.", content },
      401: { description: "The key is missing, unknown or revoked.", content: problem },
      403: { description: `The key's role is below ${role}.`, content: problem },
      429: { description: "The team is at a limit. Repeat the call after Retry-After seconds.", content: problem },
      default: { description: "Refused or failed.", content: problem },
    },
  };
}

/** The named schemas that the operations refer to. */
class Components {
  readonly schemas: Record<string, Schema> = {};

  reference(type: protobuf.Type | protobuf.Enum): Schema {
    if (!(type.name in this.schemas)) {
      const shape =
        type instanceof protobuf.Enum
          ? { type: "string", enum: [...enumWords(type).keys()] }
          : this.object(type.fieldsArray, true);
      this.schemas[type.name] = { ...shape, description: type.comment ?? undefined };
    }
    return { $ref: `#/components/schemas/${type.name}` };
  }

  /** A response always writes its lists and maps out, while a request may leave them out. */
  object(fields: protobuf.Field[], listsRequired: boolean): Schema {
    const required = fields.filter((field) => !isOptional(field) && (listsRequired || !(field.map || field.repeated)));
    const properties = Object.fromEntries(fields.map((field) => [field.name, this.field(field)]));
    return { type: "object", required: required.map(({ name }) => name), properties };
  }

  field({ resolvedType, type, map, repeated, comment }: protobuf.Field): Schema {
    const one = isStruct(resolvedType)
      ? { type: "object" }
      : resolvedType
        ? this.reference(resolvedType)
        : SCALARS[type];
    const shape = map ? { type: "object", additionalProperties: one } : repeated ? { type: "array", items: one } : one;
    return { ...shape, description: comment?.replaceAll("\n", " ") };
  }
}
