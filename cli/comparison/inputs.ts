import { existsSync } from "node:fs";
import type { Api } from "../../client/methods.ts";
import { FramegaugeError, refuseProblems } from "../../core/base/errors.ts";
import { allPages } from "../../core/base/pages.ts";
import { requestSchema } from "../../core/base/requests.ts";
import type { ComparisonOptions, Side } from "../../core/comparison/compare.ts";
import { checkRules } from "../../core/comparison/gate/rules.ts";
import type { TrialResult } from "../../core/evaluation/results.ts";
import { readResults } from "../../core/formats/results.ts";
import { readSettingsFile } from "../../platform/config/settings-file.ts";
import { messageType } from "../../protos/schema.ts";
import type { Gate } from "../../protos/types.ts";
import { readResultSources } from "../files/result-files.ts";
import type { GateOptions } from "./flags.ts";

const TRIALS_PER_PAGE = 1000;

export function isEvaluationId(name: string): boolean {
  return /^ev-[0-9a-f]+$/.test(name) && !existsSync(name);
}

export async function comparisonOptionsOf({ gate, commonPart, maxFlips }: GateOptions): Promise<ComparisonOptions> {
  return { gate: gate === undefined ? undefined : await readGate(gate), commonPart, maxFlips };
}

async function readGate(file: string): Promise<Gate> {
  const gate = (await readSettingsFile(file, requestSchema(messageType("Gate"), "file"))) as Gate;
  // A file that has lost its rules must not quietly become the default gate.
  if (gate.rules.length === 0) refuseProblems("GATE_INVALID", "the gate", [{ file, message: "It has no rules." }]);
  checkRules(gate);
  return gate;
}

export async function readSide(path: string): Promise<Side> {
  const [set, ...more] = await readResults(await readResultSources([path]), {});
  if (set?.kind === "trials" && more.length === 0) return set;
  const message =
    more.length > 0
      ? `"${path}" holds the results of ${more.length + 1} evaluations, and a comparison takes one on each side.`
      : `"${path}" holds only totals, and a comparison pairs the results of each item.`;
  throw new FramegaugeError("invalid", "NOT_COMPARABLE", message);
}

export async function fetchSide(api: Api, id: string): Promise<Side> {
  const { provenance } = await api.getReport({ id });
  const pages = await allPages(async (pageToken) => {
    const { trials, nextPageToken } = await api.listTrials({ id, pageSize: TRIALS_PER_PAGE, pageToken });
    return { results: trials.map(({ reply: _reply, ...trial }): TrialResult => trial), nextPageToken };
  });
  const results = pages.flatMap((page) => page.results);
  if ((await api.getEvaluation({ id })).revision === provenance.revision) return { provenance, results };
  throw new FramegaugeError(
    "precondition",
    "REPORT_NOT_READY",
    `${id} is being retried. Compare it once it has ended.`,
  );
}
