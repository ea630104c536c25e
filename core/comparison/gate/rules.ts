import type { CheckRole, Gate, GateRule, Problem } from "../../../protos/types.ts";
import { digestOf } from "../../base/digest.ts";
import { FramegaugeError, refuseProblems } from "../../base/errors.ts";
import { MAX_RULES } from "../../base/limits.ts";
import { quote, quoteSome, someOf } from "../../base/wording.ts";
import type { Columns } from "../../protocols/common/score-table.ts";
import { conditionName, protocolNamed, unknownCondition } from "../../protocols/index.ts";
import { metricsOf } from "../../protocols/metrics.ts";
import { boundOf, metricNamed, metricOf, type RuleMetric, statisticOf, whyNoMetric } from "./rule-metrics.ts";

/** What the rules will be applied to. */
export interface Subject extends Columns {
  tasks: string[];
  /** A stopped evaluation may not have reached every task. */
  mayLackTasks?: boolean;
  hasBaseline: boolean;
}

/** Only the default gate's rules have a role. */
export type Rule = GateRule & { role?: CheckRole };

/** Runs the checks on rules that do not depend on any results, and fills in the rules' names and tolerances. */
export function checkRules({ rules }: Gate): GateRule[] {
  if (rules.length > MAX_RULES) refuse([{ field: "rules", message: `must be ${MAX_RULES} or fewer` }]);
  refuse(problemsOf(rules, ownFaults));
  const filled = rules.map(fillIn);
  // A duplicate rule would count twice among the checks, and so make the gate slower to fail.
  const digests = filled.map(digestOf);
  refuse(
    problemsOf(filled, (rule, index) => (digests.indexOf(digestOf(rule)) < index ? { metric: "repeats a rule" } : {})),
  );
  return filled;
}

/** The gate's rules, or else the defaults for the subject. Refuses rules that cannot be applied to the subject. */
export function resolveRules(gate: Gate | undefined, subject: Subject): Rule[] {
  const rules = gate?.rules.length ? checkRules(gate) : defaultRules(subject);
  if (!subject.hasBaseline && rules.some(needsBaseline)) {
    const message = "Give a baseline, or a gate in which every rule has a fixed bound (min or max).";
    throw new FramegaugeError("invalid", "BASELINE_MISSING", message);
  }
  refuse(problemsOf(rules, (rule) => misfits(rule, subject)));
  return rules;
}

export function needsBaseline({ min, max }: GateRule): boolean {
  return min === undefined && max === undefined;
}

/** Accuracies alone, since ratios and shapes can worsen when a model only improves. */
function defaultRules(subject: Subject): Rule[] {
  const { tasks, averaged, protocol } = subject;
  const { main, parts = [] } = protocolNamed(protocol).defaultGate(subject);
  // With only one task, its check would repeat a main check.
  const ofTasks =
    tasks.length > 1 && averaged.length > 0 ? tasks.map((task) => ({ metric: "meanAccuracy", task })) : [];
  return [
    ...main.map((rule): Rule => ({ ...fillIn(rule), role: "main" })),
    ...[...parts, ...ofTasks].map((rule): Rule => ({ ...fillIn(rule), role: "part" })),
  ];
}

/** The rules whose failure gives the warning BIAS_GREW. */
export function biasRules(columns: Columns): Rule[] {
  return metricsOf(columns.protocol)
    .filter(({ gate, statistic }) => gate?.kind === "bias" && statistic?.(columns))
    .map(({ key }) => fillIn({ metric: key }));
}

function fillIn(rule: GateRule): GateRule {
  const { key, gate } = metricNamed(rule.metric) as RuleMetric;
  const tolerance = rule.tolerance ?? (needsBaseline(rule) ? gate.tolerance : 0);
  const { condition, task } = rule;
  // Tasks are read in Unicode's composed form, and a file from a Mac may hold the other.
  const names = { ...(condition && { condition: conditionName(condition) }), ...(task && { task: task.normalize() }) };
  return { ...rule, metric: key, tolerance, ...names };
}

/** A message for each field that is wrong. */
type Faults = Partial<Record<keyof GateRule, string | false>>;

function ownFaults(rule: GateRule): Faults {
  const metric = metricNamed(rule.metric);
  if (!metric) return { metric: whyNoMetric(rule.metric) };
  const bound = boundOf(metric);
  const other = bound === "min" ? "max" : "min";
  const given = rule[bound] ?? 0;
  return {
    task: rule.task?.trim() === "" && "is empty: name a task, or leave the field out for all tasks",
    tolerance: (rule.tolerance ?? 0) < 0 && "cannot be negative",
    [other]: rule[other] !== undefined && `${metric.key} takes ${bound}, since ${metric.better} is better`,
    [bound]: given < 0 && "cannot be negative",
    ...placeFaults(metric, rule),
  };
}

function placeFaults({ by }: RuleMetric, { position, condition }: GateRule): Faults {
  if (!by) {
    const message = "goes with accuracy only";
    return { position: position !== undefined && message, condition: condition !== undefined && message };
  }
  if (condition === undefined) {
    const message = "is required for accuracy, or else a condition; for the probe alone, use sMeta";
    return { position: position === undefined && message };
  }
  return {
    position: position !== undefined && "cannot go with a condition",
    condition: !conditionName(condition) && unknownCondition(condition),
  };
}

function misfits(rule: GateRule, subject: Subject): Faults {
  const { metric, task } = rule;
  const { tasks, mayLackTasks, conditions } = subject;
  const lack = `${metric} needs ${metricOf(rule).gate.needs}, which the compared results do not have`;
  return {
    metric:
      !(statisticOf(rule, subject) ?? metricOf(rule).gate.checks?.(subject, rule.min)) &&
      `${lack}; their conditions are ${someOf(conditions)}`,
    task:
      task !== undefined &&
      !mayLackTasks &&
      !tasks.includes(task) &&
      `no compared item is of the task ${quote(task)}; the tasks are ${quoteSome(tasks)}`,
  };
}

function problemsOf(rules: GateRule[], faultsOf: (rule: GateRule, index: number) => Faults): Problem[] {
  return rules.flatMap((rule, index) =>
    Object.entries(faultsOf(rule, index)).flatMap(([field, message]) =>
      message ? [{ field: `rules.${index}.${field}`, message }] : [],
    ),
  );
}

function refuse(problems: Problem[]): void {
  refuseProblems("GATE_INVALID", "the gate", problems);
}
