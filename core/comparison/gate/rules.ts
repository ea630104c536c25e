import type { CheckRole, Gate, GateRule, Problem } from "../../../protos/types.ts";
import { digestOf } from "../../base/digest.ts";
import { FramegaugeError, refuseProblems } from "../../base/errors.ts";
import { someOf } from "../../base/wording.ts";
import { quote, quoteSome } from "../../formats/source.ts";
import { budgetConditionName, TEXT } from "../../protocols/budget/conditions.ts";
import { type Columns, conditionsOf } from "../../protocols/common/score-table.ts";
import { METRIC_NAMES, type MetricName, metricNamed, metricOf, whyNoMetric } from "../../protocols/metrics.ts";

/** What the rules will be applied to. */
export interface Subject extends Columns {
  tasks: string[];
  /** A stopped evaluation may not have reached every task. */
  mayLackTasks?: boolean;
  hasBaseline: boolean;
}

/** Only the default gate's rules have a role. */
export type Rule = GateRule & { role?: CheckRole };

const MOST_RULES = 200;

/** Refuses what is wrong with rules whatever they are applied to, and fills in their names and tolerances. */
export function checkRules({ rules }: Gate): GateRule[] {
  if (rules.length > MOST_RULES) refuse([{ field: "rules", message: `must be ${MOST_RULES} or fewer` }]);
  refuse(problemsOf(rules, ownFaults));
  const filled = rules.map(fillIn);
  // A repeat would count twice among the checks, and so make the gate slower to fail.
  const digests = filled.map(digestOf);
  refuse(
    problemsOf(filled, (rule, index) => (digests.indexOf(digestOf(rule)) < index ? { metric: "repeats a rule" } : {})),
  );
  return filled;
}

/** The gate's rules, refused where the subject cannot meet them, or else the defaults that fit it. */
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
  const { positions, tasks } = subject;
  const hasMean = metricOf("meanAccuracy").statistic(subject, {}) !== undefined;
  // A lone position or task would repeat a main check.
  const parts: GateRule[] = [
    ...(positions.length > 1 ? positions.map((position) => ({ metric: "accuracy", position })) : []),
    ...(tasks.length > 1 && hasMean ? tasks.map((task) => ({ metric: "meanAccuracy", task })) : []),
  ];
  return [
    ...mainRules(subject).map((rule): Rule => ({ ...fillIn(rule), role: "main" })),
    ...parts.map((rule): Rule => ({ ...fillIn(rule), role: "part" })),
  ];
}

/** `text` is left out if it can be, since a model that guesses less well is no worse at seeing. */
function mainRules(columns: Columns): GateRule[] {
  const budgets = columns.grid?.budgets;
  if (!budgets)
    return ["sMeta", "meanAccuracy"].filter((metric) => isDefined(metric, columns)).map((metric) => ({ metric }));
  const seeing = budgets.filter((condition) => condition !== TEXT || budgets.length === 1);
  return seeing.map((condition) => ({ metric: "accuracy", condition }));
}

/** The rules whose failure gives the warning BIAS_GREW. */
export function biasRules(columns: Columns): Rule[] {
  const names = METRIC_NAMES.filter((metric) => metricOf(metric).kind === "bias" && isDefined(metric, columns));
  return names.map((metric) => fillIn({ metric }));
}

function isDefined(metric: string, columns: Columns): boolean {
  return metricOf(metric).statistic(columns, {}) !== undefined;
}

function fillIn(rule: GateRule): GateRule {
  const metric = metricNamed(rule.metric) as string;
  const tolerance = rule.tolerance ?? (needsBaseline(rule) ? metricOf(metric).tolerance : 0);
  return { ...rule, metric, tolerance, ...(rule.condition && { condition: budgetConditionName(rule.condition) }) };
}

/** A message for each field that is wrong. */
type Faults = Partial<Record<keyof GateRule, string | false>>;

function ownFaults(rule: GateRule): Faults {
  const name = metricNamed(rule.metric);
  if (!name) return { metric: whyNoMetric(rule.metric) };
  const { bound } = metricOf(name);
  const other = bound === "min" ? "max" : "min";
  const given = rule[bound] ?? 0;
  return {
    task: rule.task?.trim() === "" && "is empty: name a task, or leave the field out for all tasks",
    tolerance: (rule.tolerance ?? 0) < 0 && "cannot be negative",
    [other]:
      rule[other] !== undefined && `${name} takes ${bound}, since ${bound === "min" ? "higher" : "lower"} is better`,
    [bound]: given < 0 && "cannot be negative",
    ...placeFaults(name, rule),
  };
}

function placeFaults(name: MetricName, { position, condition }: GateRule): Faults {
  if (name !== "accuracy") {
    const message = "goes with accuracy only";
    return { position: position !== undefined && message, condition: condition !== undefined && message };
  }
  if (condition === undefined) {
    const message = "is required for accuracy, or else a budget as condition; for the probe alone, use sMeta";
    return { position: position === undefined && message };
  }
  return {
    position: position !== undefined && "cannot go with a condition",
    condition: !budgetConditionName(condition) && `${quote(condition)} is no budget, such as 64f or text`,
  };
}

function misfits(rule: GateRule, subject: Subject): Faults {
  const { metric, task } = rule;
  const { statistic, needs } = metricOf(metric);
  const { tasks, mayLackTasks, grid } = subject;
  const budgets = grid ? `; their conditions are ${someOf(conditionsOf(subject))}` : "";
  return {
    metric: !statistic(subject, rule) && `${metric} needs ${needs}, which the compared results do not have${budgets}`,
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
