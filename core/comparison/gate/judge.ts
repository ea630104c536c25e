import type { GateCheck, GateResult, GateVerdict, Provenance, Warning } from "../../../protos/types.ts";
import { counted, formatScore, someOf } from "../../base/wording.ts";
import type { PairedTable } from "../../protocols/common/score-table.ts";
import { lowerBoundOf, upperBoundOf } from "../../statistics/bounds.ts";
import { type JackknifeEstimate, MIN_CLIPS } from "../../statistics/jackknife.ts";
import { adviceOn, type OpenCheck } from "./advice.ts";
import { PASS_LOOK_ALPHA } from "./interim.ts";
import { type Regression, regressionsOf } from "./regression.ts";
import { needsBaseline, type Rule } from "./rules.ts";

const ALPHA = 0.05;
const ROUNDING = 1e-9;

export interface GateOptions extends Pick<Provenance, "gateLooks" | "passLooks" | "passedEarly"> {
  obstacles?: Warning[];
  /** The baseline is the best of this many, so luck inflates its score. The error rate is divided among them. */
  chosenAmong?: number;
  /** Whether a rule can be decided against this baseline. */
  canDecide?(rule: Rule): boolean;
}

/** Takes the rules that `resolveRules` gives. */
export function judge(table: PairedTable, rules: Rule[], options: GateOptions = {}): GateResult {
  const { obstacles: given = [], gateLooks = 1, chosenAmong = 1, canDecide = () => true } = options;
  const all = regressionsOf(table, rules).map((one) =>
    canDecide(one.rule) ? one : { ...one, estimate: undefined, worstCase: undefined },
  );
  const sharing = all.filter((one) => !isSmallPart(one));
  const judged = all.map((worsening) => {
    const { role } = worsening.rule;
    // The main checks share half of the error rate, and the parts the other half. A user's own rules share all of it.
    const peers = Math.max(1, sharing.filter(({ rule }) => rule.role === role).length);
    return judgeOne(worsening, table, ALPHA / (gateLooks * chosenAmong * peers * (role ? 2 : 1)), options);
  });
  const tooSmall = judged.filter((one) => isSmallPart(one.worsening) && one.check.verdict === "pass");
  const checks = judged.filter((one) => !tooSmall.includes(one)).map(({ check }) => check);
  const obstacles = [...given, ...(judged.some(({ isHeldByGaps }) => isHeldByGaps) ? [gapBlocker(table)] : [])];
  const names = tooSmall.map(({ check }) => check.name);
  const result = (verdict: GateVerdict, sentences: string[], moreItems?: number): GateResult => ({
    verdict,
    summary: [...sentences, ...obstacles.map(({ message }) => message)].join(" "),
    checks,
    obstacles,
    moreItems,
    tooSmall: names.length > 0 ? names : undefined,
  });

  const failed = checks.filter(({ verdict }) => verdict === "fail");
  if (failed.length > 0)
    return result("fail", [`Worse than the tolerance allows: ${someOf(failed.map(describeFailure))}.`]);
  if (obstacles.length > 0) return result("inconclusive", ["The gate cannot pass."]);
  const open = judged.filter(({ check }) => check.verdict === "inconclusive");
  if (open.length === 0) {
    const unjudged = names.length > 0 ? [`Too few clips to judge: ${someOf(names)}.`] : [];
    return result("pass", ["Every regression is within its tolerance.", ...unjudged]);
  }
  const { advice, moreItems } = adviceOn(open, table.candidate.length);
  return result("inconclusive", [`Undecided: ${someOf(open.map(({ check }) => check.name))}.`, advice], moreItems);
}

function isSmallPart({ rule, clips }: Regression): boolean {
  return rule.role === "part" && clips < MIN_CLIPS;
}

function judgeOne(
  worsening: Regression,
  { continuous, gaps }: PairedTable,
  failAlpha: number,
  { passLooks, passedEarly }: GateOptions,
): OpenCheck & { isHeldByGaps?: boolean } {
  const { name, estimate, worstCase } = worsening;
  const { role, ...rule } = worsening.rule;
  const isSmall = isSmallPart(worsening);
  const hasGaps = Boolean(gaps?.candidate.length);
  if (!estimate || !worstCase) {
    const check: GateCheck = { name, rule, role, verdict: isSmall ? "pass" : "inconclusive" };
    return { worsening, check, isHeldByGaps: !isSmall && worsening.clips < MIN_CLIPS && hasGaps };
  }

  const limit = (rule.tolerance ?? 0) + ROUNDING;
  const kind = { isBinary: !continuous, isFixed: !needsBaseline(rule) };
  const upper = (one: JackknifeEstimate): number =>
    passLooks ? upperBoundOf(one, PASS_LOOK_ALPHA, kind, true) : upperBoundOf(one, ALPHA, kind);
  function isCleared(one: JackknifeEstimate): boolean {
    if (role !== "part") return upper(one) <= limit;
    if (isSmall) return lowerBoundOf(one, ALPHA / 2, kind) <= limit;
    // An early look has too few clips to hold a part back by its bound, and continuing costs only time.
    return one.value <= limit || (!passedEarly && lowerBoundOf(one, failAlpha, kind) <= 0);
  }
  const lowerBound = lowerBoundOf(estimate, failAlpha, kind);
  const passes = isCleared(worstCase) && (role !== "part" || isCleared(estimate));
  const verdict = lowerBound > limit && !isSmall ? "fail" : passes ? "pass" : "inconclusive";
  const check: GateCheck = {
    name,
    rule,
    role,
    verdict,
    worsening: estimate.value,
    lowerBound,
    upperBound: upper(worstCase),
  };
  return { worsening, check, isHeldByGaps: verdict === "inconclusive" && isCleared(estimate) };
}

function gapBlocker({ gaps }: PairedTable): Warning {
  const message =
    `${counted(gaps?.candidate.length ?? 0, "item has", "items have")} a failed or missing trial, which could hide ` +
    "a loss. Run those trials with `framegauge retry`.";
  return { reason: "INCOMPLETE", message };
}

function describeFailure({ name, worsening, rule }: GateCheck): string {
  return `${name} by ${formatScore(worsening, 1)} (tolerance ${rule.tolerance})`;
}
