// Writes types.ts, public-types.ts and enums.ts. Off-the-shelf generators make every nested message optional and cannot spell
// enums as our JSON does.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import protobuf from "protobufjs";
import { definitions, enumWords, isOptional, isStruct, lowerFirst, PROTO_ROOT, publicTypes } from "./schema.ts";

const SCALARS: Record<string, string> = { string: "string", bool: "boolean", bytes: "Uint8Array" };

function documented(definition: protobuf.ReflectionObject, code: string, indent = ""): string {
  const comment = definition.comment?.replaceAll("\n", " ").replaceAll("*/", "*\\/");
  return (comment ? `${indent}/** ${comment} */\n` : "") + indent + code;
}

function fieldSource(field: protobuf.Field): string {
  const one = isStruct(field.resolvedType)
    ? "Record<string, unknown>"
    : (field.resolvedType?.name ?? SCALARS[field.type] ?? "number");
  const type = field.map ? `Record<string, ${one}>` : field.repeated ? `${one}[]` : one;
  return documented(field, `${field.name}${isOptional(field) ? "?" : ""}: ${type};`, "  ");
}

function methodSource(method: protobuf.Method): string {
  const kind = method.requestStream ? "upload" : method.responseStream ? "download" : "unary";
  const shape = `{ kind: "${kind}"; request: ${method.requestType}; response: ${method.responseType} }`;
  return documented(method, `${lowerFirst(method.name)}: ${shape};`, "  ");
}

function definitionSource(definition: protobuf.ReflectionObject): string {
  if (definition instanceof protobuf.Enum) {
    const words = [...enumWords(definition).keys()].map((word) => JSON.stringify(word));
    return `export type ${definition.name} = ${words.join(" | ")};`;
  }
  const members =
    definition instanceof protobuf.Service
      ? definition.methodsArray.map(methodSource)
      : (definition as protobuf.Type).fieldsArray.map(fieldSource);
  return `export type ${definition.name} = {\n${members.join("\n")}\n};`;
}

function indexSource(name: string, members: protobuf.ReflectionObject[]): string {
  return `export type ${name} = {\n${members.map((member) => `  ${member.name}: ${member.name};`).join("\n")}\n};`;
}

function write(file: string, parts: string[]): void {
  const source = ["// Generated from the .proto files by `npm run generate`.", ...parts];
  writeFileSync(join(PROTO_ROOT, file), `${source.join("\n\n")}\n`);
}

const all = definitions();
const messages = all.filter((definition) => definition instanceof protobuf.Type);
const services = all.filter((definition) => definition instanceof protobuf.Service);
write("types.ts", [
  ...all.map((definition) => documented(definition, definitionSource(definition))),
  indexSource("Messages", messages),
  indexSource("Services", services),
]);
write("public-types.ts", [
  `export type { ${publicTypes()
    .map(({ name }) => name)
    .join(", ")} } from "./types.ts";`,
]);
// So that a command's flags need not load the .proto files.
const enums = all.filter((definition) => definition instanceof protobuf.Enum);
write("enums.ts", [
  `export const ENUM_WORDS = ${JSON.stringify(Object.fromEntries(enums.map((one) => [one.name, [...enumWords(one).keys()]])))};`,
]);
