import protobuf from "protobufjs";
import { operations } from "../../protos/routes.ts";
import { enumWords, isOptional, isStruct, publicTypes } from "../../protos/schema.ts";
import { code, page, prose, table } from "./page.ts";

export function apiPage(): string {
  const routes = operations().map(({ verb, path, method, role, description, request, response, returns }) => [
    code(`${verb} ${path}`),
    code(method.replace(/^./, (letter) => letter.toUpperCase())),
    role,
    prose(description),
    linkTo(request),
    { json: linkTo(response), events: `Events of ${linkTo(response)}`, file: "A file" }[returns],
  ]);
  const types = publicTypes().toSorted((a, b) => a.name.localeCompare(b.name, "en"));
  return page(
    "API reference",
    "the .proto files",
    "[API and webhooks](../api.md) shows how to use it. A server gives the same as `/openapi.json`.",
    "## Routes",
    table(["REST", "gRPC", "Role", "Does", "Takes", "Gives"], routes),
    "## Messages",
    "A field with `?` may be absent.",
    ...types.flatMap((type) => [`### ${type.name}`, ...(type.comment ? [prose(type.comment)] : []), bodyOf(type)]),
  );
}

function bodyOf(type: protobuf.Type | protobuf.Enum): string {
  if (type instanceof protobuf.Type) return type.fieldsArray.length > 0 ? fieldsTable(type) : "It has no fields.";
  const meaningOf = (number: number): string => prose(type.comments[type.valuesById[number] ?? ""]);
  return table(
    ["Value", "Meaning"],
    [...enumWords(type)].map(([word, number]) => [code(word), meaningOf(number)]),
  );
}

/** `home` is the path of the API's reference from the page that holds the table. */
export function fieldsTable(type: protobuf.Type, home = ""): string {
  const rows = type.fieldsArray.map((field) => {
    const { resolvedType, name, map, repeated, comment } = field;
    const one = isStruct(resolvedType) ? "object" : resolvedType ? linkTo(resolvedType, home) : field.type;
    return [
      code(name) + (isOptional(field) ? "?" : ""),
      map ? `map of ${one}` : repeated ? `list of ${one}` : one,
      prose(comment),
    ];
  });
  return table(["Field", "Type", "Meaning"], rows);
}

function linkTo({ name }: protobuf.ReflectionObject, home = ""): string {
  return `[${name}](${home}#${name.toLowerCase()})`;
}
