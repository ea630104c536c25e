// What the threads of callInThread and the processes of callInProcess run.
import { FramegaugeError } from "../../core/base/errors.ts";

/** Each is loaded when it is first called. */
const WORK = {
  audit: () => import("../../core/studies/audit/audit.ts"),
  auditLosses: () => import("../../core/studies/audit/loss-audit.ts"),
  breakDown: () => import("../../core/comparison/breakdown.ts"),
  buildReport: () => import("../../core/protocols/report.ts"),
  chooseNextStage: () => import("../../core/protocols/report.ts"),
  compare: () => import("../../core/comparison/compare.ts"),
  countRequests: () => import("../../core/studies/estimates.ts"),
  curveOfRun: () => import("../../core/studies/audit/audit.ts"),
  estimateEvaluation: () => import("../../core/studies/estimates.ts"),
  matchAll: () => import("../../core/protocols/budget/matched-grid.ts"),
  readRows: () => import("../../core/formats/dataset.ts"),
  readSheet: () => import("../../core/studies/probes/building/sheet.ts"),
  validate: () => import("../../core/studies/probes/validation.ts"),
};

export type WorkName = keyof typeof WORK;
type Modules = { [Name in WorkName]: Awaited<ReturnType<(typeof WORK)[Name]>> };
type Work = {
  [Name in WorkName]: Modules[Name] extends Record<Name, (...input: infer Input) => infer Output>
    ? { input: Input; output: Awaited<Output> }
    : never;
};
export type InputOf<Name extends WorkName> = Work[Name]["input"];
export type OutputOf<Name extends WorkName> = Work[Name]["output"];

export interface Call {
  name: WorkName;
  input: unknown[];
}

/** A thread passes on an error's message but not its class, so a refusal travels as data. */
export type Return =
  { output: unknown } | { refusal: Pick<FramegaugeError, "code" | "reason" | "message" | "problems"> };

export default async function run({ name, input }: Call): Promise<Return> {
  const loaded = (await WORK[name]()) as unknown as Record<WorkName, (...input: unknown[]) => unknown>;
  try {
    return { output: await loaded[name](...input) };
  } catch (error) {
    if (!(error instanceof FramegaugeError)) throw error;
    const { code, reason, message, problems } = error;
    return { refusal: { code, reason, message, problems } };
  }
}
