import type { Gate, GateRule, Problem } from "../../protos/types.ts";
import { budgetConditionName, TEXT } from "../budget/conditions.ts";
import { type Columns, conditionsOf } from "../comparison/table.ts";
import { digestOf } from "../digest.ts";
import { FramegaugeError, refuseProblems } from "../errors.ts";
import { quote, quoteSome } from "../formats/source.ts";
import { someOf } from "../wording.ts";
import { type MetricName, metricNamed, metricOf, whyNoMetric } from "./metrics.ts";

/** What the rules will be applied to. */
export interface Subject extends Columns {
  /** Undefined where they are not all known. */
  tasks: string[] | undefined;
  hasBaseline: boolean;
}

const MOST_RULES = 200;
/** Those that the columns can give are in the default gate. */
const DEFAULTS: MetricName[] = ["pMean", "sMeta", "middleDip", "tilt", "correctedPVar", "confusion", "regressionRate"];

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
export function resolveRules(gate: Gate | undefined, subject: Subject): GateRule[] {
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

function defaultRules(columns: Columns): GateRule[] {
  const figures = DEFAULTS.filter((metric) => metricOf(metric).statistic(columns, {})).map((metric) => ({ metric }));
  return [...defaultAccuracies(columns), ...figures].map(fillIn);
}

/** Where there is no RS. `text` is left out if it can be, since a model that guesses less well is no worse at seeing. */
function defaultAccuracies({ alone, positions, blind, grid }: Columns): GateRule[] {
  if (blind) return [{ metric: "meanAccuracy" }];
  if (!grid) return alone ? [] : positions.map((position) => ({ metric: "accuracy", position }));
  return grid.budgets
    .filter((condition) => condition !== TEXT || grid.budgets.length === 1)
    .map((condition) => ({ metric: "accuracy", condition }));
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
  const { tasks, grid } = subject;
  const budgets = grid ? `; their conditions are ${someOf(conditionsOf(subject))}` : "";
  return {
    metric: !statistic(subject, rule) && `${metric} needs ${needs}, which the compared results do not have${budgets}`,
    task:
      task !== undefined &&
      tasks?.includes(task) === false &&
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
