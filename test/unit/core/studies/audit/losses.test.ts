import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { blamedIn, PLANTED, withGroups } from "../../../../../bench/diagnostics-simulation.ts";
import { range } from "../../../../../core/base/collections.ts";
import { unknownProvenance } from "../../../../../core/formats/results/provenance.ts";
import { writeResults } from "../../../../../core/formats/results-writer.ts";
import { auditLosses } from "../../../../../core/studies/audit/loss-audit.ts";
import { runCli } from "../../../../support/cli.ts";
import { scratch } from "../../../../support/scratch.ts";

const provenance = unknownProvenance([]);

test.each(Object.entries(PLANTED))("the %s that carries the loss is found, and no other", (kind, name) => {
  expect(blamedIn(withGroups(600, kind, kind === "background" ? 1 : 0.4, 3))).toEqual([name]);
});

test("a loss that all items share is seldom blamed on any", () => {
  expect(range(10).filter((seed) => blamedIn(withGroups(150, "task", 0, seed)).length > 0).length).toBeLessThanOrEqual(
    1,
  );
});

test("the order of the rows has no effect, and what the results do not name is said", () => {
  const results = withGroups(150, "task", 0.4, 1).map((trial) => ({ ...trial, backgrounds: undefined }));
  const audit = auditLosses({ provenance, results });
  expect(auditLosses({ provenance, results: results.toReversed() })).toEqual(audit);
  expect(audit.losses.factors.at(-1)).toEqual({
    kind: "background",
    groups: [],
    whyNot: "The results name no backgrounds.",
  });
});

test("results without the probe alone are refused", () => {
  const results = withGroups(150, "task", 0, 1).filter(({ condition }) => condition !== "alone");
  expect(() => auditLosses({ provenance, results })).toThrow(expect.objectContaining({ reason: "NOTHING_TO_AUDIT" }));
});

test("the command audits an export of a position run", async () => {
  const file = join(scratch(), "run.csv");
  await writeFile(file, await writeResults(withGroups(300, "background", 1, 3), provenance, "csv"));
  const { code, stdout } = await runCli(["audit", file]);
  expect([code, stdout]).toEqual([0, expect.stringContaining('The loss is larger in "clip-0".')]);
});
