// Requests drawn from an OpenAPI document.
import fc from "fast-check";

/** These name something that the server would call or open, so their text comes from the given values alone. */
const CONFINED = /^(endpoints|url|path|videos|backgrounds|passages|marker|launcher)$|Env(s\.\*)?$/;

/** None is a URL, an absolute path or a variable's name, so a field that is new cannot lead anywhere either. */
const ODD_TEXT = [
  "",
  " ",
  "a",
  "0",
  "-1",
  "null",
  "__proto__",
  "constructor",
  "%",
  "%00",
  "\0",
  "\ud800",
  "a\nb",
  "'\"",
  "=1+1",
  "é😀",
  "{question}",
  "a".repeat(201),
  "é".repeat(3000),
];
const ODD_NUMBERS = [0, -1, 2 ** 31 - 1, -(2 ** 31), 2 ** 31, 2 ** 53, 0.5, 1e-300, 1e308];
const WRONG_KINDS = [null, true, 1.5, [], {}, [[null]], { a: { b: 1 } }];

const mostly = (weight, usual, rare) => fc.oneof({ weight, arbitrary: usual }, { weight: 1, arbitrary: rare });
const anyOf = (values) => fc.constantFrom(...values);
const absent = fc.constant(undefined);

/**
 * `known` gives plausible values by a field's name, or by `collection.name` for the routes under one collection. Half
 * of the requests keep to those, so that they reach the handlers. The others have faults strewn in.
 */
export function requestsOf({ paths, components }, known, oddPlaces) {
  function anyValue(schema, name, context) {
    if (schema.$ref) return anyValue(components.schemas[schema.$ref.split("/").at(-1)], name, context);
    const usual = usualValue(schema, name, context);
    return context.faulty ? mostly(14, usual, anyOf(WRONG_KINDS)) : usual;
  }

  function usualValue(schema, name, context) {
    const given = known[`${context.collection}.${name}`] ?? known[name];
    const withOdd = (usual, odd) => (context.faulty ? mostly(3, usual, anyOf(odd)) : usual);
    switch (schema.type) {
      case "boolean":
        return fc.boolean();
      case "integer":
      case "number":
        return withOdd(anyOf(given ?? [1, 2, 3]), ODD_NUMBERS);
      case "string":
        if (schema.enum) return withOdd(anyOf(schema.enum), ["other"]);
        if (CONFINED.test(name)) return withOdd(anyOf(given ?? [""]), oddPlaces[name] ?? [""]);
        return withOdd(anyOf(given ?? ["a", "b"]), ODD_TEXT);
      case "array":
        return fc.array(anyValue(schema.items, name, context), { minLength: context.faulty ? 0 : 1, maxLength: 2 });
      default: {
        const keys = withOdd(anyOf(["task", "v0.mp4"]), ODD_TEXT);
        if (schema.properties) {
          const drawn = objectOf(schema, context);
          const samples = given?.filter((value) => typeof value === "object") ?? [];
          if (samples.length === 0) return drawn;
          const merged = fc.tuple(anyOf(samples), drawn).map(([sample, fields]) => ({ ...sample, ...fields }));
          return fc.oneof(anyOf(samples), merged);
        }
        const values = schema.additionalProperties
          ? anyValue(schema.additionalProperties, `${name}.*`, context)
          : anyOf([...WRONG_KINDS, ...ODD_TEXT]);
        return fc.dictionary(keys, values, { maxKeys: 2 });
      }
    }
  }

  function objectOf({ properties, required = [] }, context) {
    const names = Object.keys(properties);
    const fields = names.map((name) => {
      const value = anyValue(properties[name], name, context);
      const isUsual = required.includes(name) || known.usually.includes(name);
      return [name, isUsual ? mostly(30, value, absent) : mostly(Math.ceil(names.length / 2), absent, value)];
    });
    const withoutAbsent = (object) =>
      Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined));
    return fc.record(Object.fromEntries(fields)).map(withoutAbsent);
  }

  function requestOf(path, verb, { operationId, parameters, requestBody }, faulty) {
    const context = { collection: path.split("/")[2], faulty };
    const placed = (place) => {
      const own = parameters.filter((parameter) => parameter.in === place);
      const properties = Object.fromEntries(own.map(({ name, schema }) => [name, schema]));
      return objectOf(
        { properties, required: own.filter(({ required }) => required).map(({ name }) => name) },
        context,
      );
    };
    const schema = requestBody?.content["application/json"]?.schema;
    const body = schema
      ? anyValue(schema, "body", context).map((value) => JSON.stringify(value))
      : requestBody
        ? anyOf(known.file)
        : absent;
    const key = mostly(5, absent, anyOf(["once", "again", "k".repeat(201)]));
    return fc.tuple(placed("path"), placed("query"), body, key).map(([inPath, query, body, key]) => ({
      operationId,
      method: verb.toUpperCase(),
      path: `${path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(String(inPath[name]).toWellFormed()))}?${new URLSearchParams(query)}`,
      body,
      key,
    }));
  }

  return fc.oneof(
    ...Object.entries(paths).flatMap(([path, verbs]) =>
      Object.entries(verbs).flatMap(([verb, operation]) =>
        // A body has many more ways to be wrong than a path has.
        [false, true].map((faulty) => ({
          weight: operation.requestBody ? 4 : 1,
          arbitrary: requestOf(path, verb, operation, faulty),
        })),
      ),
    ),
  );
}
