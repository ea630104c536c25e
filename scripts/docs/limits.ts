import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as limits from "../../core/base/limits.ts";
import { VARIABLE_GROUPS } from "../../platform/config/config.ts";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { page, table } from "./page.ts";
import { schemaTable } from "./settings.ts";

const SOURCE = "core/base/limits.ts";
const VALUES: Record<string, number> = { ...limits };

export function limitsPage(): string {
  const [, ...groups] = readFileSync(join(PACKAGE_ROOT, SOURCE), "utf8").split("\n\n// ");
  const sections = groups.flatMap((group) => {
    const rows = [...group.matchAll(/\/\*\* (.*) \*\/\nexport const (\w+)/g)].map(([, meaning = "", name = ""]) => [
      meaning,
      amountOf(name),
    ]);
    if (rows.length !== group.match(/^export /gm)?.length)
      throw new Error(`Each limit in ${SOURCE} needs a comment of one line.`);
    return [`## ${group.split("\n")[0]}`, table(["What", "At most"], rows)];
  });
  return page(
    "Limits",
    SOURCE,
    "Each limit is checked before the work that it guards, and a refusal names it.",
    ...sections,
    "## For each team",
    "The operator sets these. Over a rate or a count, a call gets HTTP 429 with `Retry-After` (`retryAfterSeconds`; over gRPC " +
      "the trailer `grpc-retry-pushback-ms`). The commands and clients then wait and repeat it, for up to 10 minutes. " +
      "Over a size, it gets 413.",
    schemaTable(VARIABLE_GROUPS["Limits for each team"], "FRAMEGAUGE_"),
  );
}

function amountOf(name: string): string {
  const value = VALUES[name] ?? Number.NaN;
  if (!name.endsWith("_BYTES")) return value.toLocaleString("en-US");
  return value % limits.MEBIBYTE === 0 ? `${value / limits.MEBIBYTE} MiB` : `${value / 1000} kB`;
}
