import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_VARIABLES } from "../../platform/config/config.ts";
import { PACKAGE_ROOT } from "../../protos/schema.ts";
import { code, page, table } from "./page.ts";
import { MEANINGS } from "./reason-meanings.ts";

const SOURCES = ["calibration", "cli", "client", "core", "platform", "server", "services"];

/** Reasons that the source puts together from parts, by the entry that stands for them. */
const FAMILIES: Record<string, RegExp> = {
  KIND_IN_USE: /^(BUILD|CHECKPOINT)_IN_USE$/,
  KIND_NOT_FOUND: /._NOT_FOUND$/,
  SIDE_INCOMPLETE: /^CANDIDATE_INCOMPLETE$/,
};
const COMPOSED = [...Object.keys(FAMILIES), "ROLE_UNKNOWN", "TIMES_APPROXIMATE", "TIMES_WRONG"];
/** Spelt like reasons, but they are the names of variables, or other programs' words. */
const NO_REASON = /^(FRAMEGAUGE_|SLURM_|LD_|PG_)|^(MAX_TOKENS|NOT_SERVING|TAB_AS_INDENT|WHEN_REQUIRED)$/;

export function reasonsPage(): string {
  checkAgainstSource();
  const sections = Object.entries(MEANINGS).flatMap(([title, reasons]) => [
    `## ${title}`,
    table(
      ["Reason", "Means"],
      Object.entries(reasons).map(([reason, meaning]) => [code(reason), meaning]),
    ),
  ]);
  return page(
    "Error reasons",
    "the reasons in the source and scripts/docs/reason-meanings.ts",
    "Each error, failure and warning has a stable `reason` for programs, and a message with the details and the remedy. " +
      "A later version may add reasons.",
    ...sections,
  );
}

function checkAgainstSource(): void {
  const files = SOURCES.flatMap((folder) =>
    readdirSync(join(PACKAGE_ROOT, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".ts"))
      .map((name) => join(PACKAGE_ROOT, folder, name)),
  );
  const used = new Set(files.flatMap((file) => readFileSync(file, "utf8").match(/(?<=")[A-Z][A-Z_]+(?=")/g) ?? []));
  const listed = Object.values(MEANINGS).flatMap(Object.keys);
  const unlisted = [...used].filter(
    (word) =>
      word.includes("_") &&
      !listed.includes(word) &&
      !CONFIG_VARIABLES.includes(`FRAMEGAUGE_${word}`) &&
      ![NO_REASON, ...Object.values(FAMILIES)].some((pattern) => pattern.test(word)),
  );
  const unused = listed.filter((reason) => !used.has(reason) && !COMPOSED.includes(reason));
  if (unlisted.length + unused.length > 0)
    throw new Error(
      `Update scripts/docs/reason-meanings.ts. It lacks [${unlisted}], and the source lacks [${unused}].`,
    );
}
