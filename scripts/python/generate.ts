// The Python package's types and API methods, from the .proto files.
import protobuf from "protobufjs";
import { type Operation, operations } from "../../protos/routes.ts";
import { enumWords, isOptional, isStruct, messageType, publicTypes, reachedFrom } from "../../protos/schema.ts";

const HEADER = '"""Generated from the .proto files by `make generate`."""\n\nfrom __future__ import annotations\n';
const SCALARS: Record<string, string> = { string: "str", bool: "bool", bytes: "bytes", double: "float" };
/** Python cannot have these as names in a class. */
const KEYWORDS = ["from", "in", "is", "as", "class", "pass", "with"];

const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const isCollection = (field: protobuf.Field): boolean => field.map || field.repeated;

function docstring({ comment }: { comment: string | null }, indent: string): string[] {
  return comment ? [`${indent}""${JSON.stringify(comment.replaceAll("\n", " "))}""`] : [];
}

function typeOf(field: protobuf.Field, prefix = ""): string {
  const named = field.resolvedType ? prefix + field.resolvedType.name : (SCALARS[field.type] ?? "int");
  const one = isStruct(field.resolvedType) ? "dict[str, Any]" : named;
  return field.map ? `dict[str, ${one}]` : field.repeated ? `list[${one}]` : one;
}

/** A request may leave out its lists and maps. */
function dictSource(type: protobuf.Type, isSent: boolean, name = type.name, rename = (field: string) => field): string {
  const annotate = (field: protobuf.Field): string =>
    isOptional(field) || (isSent && isCollection(field)) ? `NotRequired[${typeOf(field)}]` : typeOf(field);
  if (type.fieldsArray.some((field) => KEYWORDS.includes(field.name))) {
    const fields = type.fieldsArray.map((field) => `"${field.name}": "${annotate(field)}"`);
    return `${name} = TypedDict("${name}", {${fields.join(", ")}})`;
  }
  const body = [
    ...docstring(type, "    "),
    ...type.fieldsArray.flatMap((field) => [
      `    ${rename(field.name)}: ${annotate(field)}`,
      ...docstring(field, "    "),
    ]),
  ];
  return `class ${name}(TypedDict):\n${body.join("\n") || "    pass"}`;
}

function typesSource(): string {
  const sent = reachedFrom(operations().map(({ request }) => request));
  const definitions = publicTypes().map((type) =>
    type instanceof protobuf.Enum
      ? `${type.name} = Literal[${[...enumWords(type).keys()].map((word) => `"${word}"`).join(", ")}]`
      : dictSource(type, sent.has(type)),
  );
  const imports = "from typing import Any, Literal\n\nfrom typing_extensions import NotRequired, TypedDict";
  const keywords = dictSource(messageType("Settings"), true, "SettingsKeywords", snakeCase);
  return `${[`${HEADER}\n${imports}`, ...definitions, keywords].join("\n\n\n")}\n`;
}

function methodSource(operation: Operation): string {
  const { method, verb, path, creates, returns, request, response, description } = operation;
  const listed = response.fields.nextPageToken && response.fieldsArray.filter(({ name }) => name !== "nextPageToken");
  // A page that holds more than its list is returned as it is.
  const [list] = listed?.length === 1 ? listed : [];
  const fields = request.fieldsArray.filter(({ name }) => !list || name !== "pageToken");
  const parameters = fields.map(
    (field) =>
      `${snakeCase(field.name)}: ${typeOf(field, "types.")}${isOptional(field) || isCollection(field) ? " | None = None" : ""}`,
  );
  const values = fields.map(({ name }) => `"${name}": ${snakeCase(name)}`);
  const call = `"${verb}", "${path}", {${values.join(", ")}}`;
  const [result, body] = list
    ? [typeOf(list, "types.").replace("list", "Iterator"), `self._transport.pages(${call}, of="${list.name}")`]
    : returns === "file"
      ? ["Iterator[bytes]", `self._transport.file(${call})`]
      : [
          `types.${response.name}`,
          `cast(types.${response.name}, self._transport.json(${call}${creates ? ", creates=True" : ""}))`,
        ];
  return [
    `    def ${snakeCase(method)}(${["self", ...(fields.length > 0 ? ["*"] : []), ...parameters].join(", ")}) -> ${result}:`,
    ...docstring({ comment: description }, "        "),
    `        return ${body}`,
  ].join("\n");
}

/** The client polls in place of the event streams, and `framegauge upload` sends files. */
function apiSource(): string {
  const offered = operations().filter(({ takes, returns }) => takes === "json" && returns !== "events");
  return `${HEADER}
from collections.abc import Iterator
from typing import cast

from . import types
from .transport import Transport


class Api:
    """The REST API. A list pages by itself, and a file comes in pieces."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

${offered.map(methodSource).join("\n\n")}
`;
}

/** By path from the repository's root. */
export function pythonSources(): Record<string, string> {
  return {
    "python/src/framegauge/client/types.py": typesSource(),
    "python/src/framegauge/client/api.py": apiSource(),
  };
}
