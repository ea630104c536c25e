import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../protos/schema.ts";

/** The flags of a `vllm serve` command in a page or a script, each as --name=value, without those of name and place. */
export function launchFlags(file = "docs/model-servers.md") {
  const text = readFileSync(join(PACKAGE_ROOT, file), "utf8").replaceAll("\\\n", " ");
  const line = /vllm serve .*/.exec(text)?.[0] ?? text.replace(/^ *#.*$/gm, "");
  return [...line.matchAll(/(--[a-z][a-z-]+)(?:[ =]'?(\{.*?\}(?='| |$)|\w+))?/gm)]
    .filter(([, name]) => !["--served-model-name", "--host", "--port"].includes(name))
    .map(([, name, value]) => (value ? `${name}=${value}` : name));
}
