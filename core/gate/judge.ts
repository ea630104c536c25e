import type { GateCheck, GateResult, GateRule, Warning } from "../../protos/types.ts";
import type { PairedTable } from "../comparison/table.ts";
import { normalQuantile } from "../statistics/distributions.ts";
import { MIN_CLIPS, marginOf } from "../statistics/jackknife.ts";
import { counted, formatScore, someOf } from "../wording.ts";
import { type Worsening, worseningsOf } from "./worsening.ts";

const ALPHA = 0.05;
/** How often the items that we ask for should decide a check, were its estimate the truth. */
const POWER = 0.8;
/** No dataset grows by more than this. */
const MOST_MORE_ITEMS = 100_000;
const ROUNDING = 1e-9;

/** Takes the rules that `resolveRules` gives. A gate may fail at any of its `looks`, but passes only at the last. */
export function judge(table: PairedTable, rules: GateRule[], obstacles: Warning[] = [], looks = 1): GateResult {
  const worsenings = worseningsOf(table, rules);
  const failAlpha = ALPHA / (looks * worsenings.length);
  const checks = worsenings.map((worsening) => checkOf(worsening, failAlpha));
  const result = (verdict: GateResult["verdict"], sentences: string[], moreItems?: number): GateResult => ({
    verdict,
    summary: [...sentences, ...obstacles.map(({ message }) => message)].join(" "),
    checks,
    obstacles,
    moreItems,
  });

  const failed = checks.filter(({ verdict }) => verdict === "fail");
  if (failed.length > 0) return result("fail", [`Worse than is tolerated: ${someOf(failed.map(describeFailure))}.`]);
  if (obstacles.length > 0) return result("inconclusive", ["The gate cannot pass, and more items would not help."]);
  const open = worsenings.filter((_, index) => checks[index]?.verdict === "inconclusive");
  if (open.length === 0) return result("pass", ["Every worsening is within its tolerance."]);

  const { advice, moreItems } = adviceOn(open, failAlpha, table.candidate.length);
  return result("inconclusive", [`Undecided: ${someOf(open.map(({ name }) => name))}.`, advice], moreItems);
}

function checkOf({ name, rule, estimate }: Worsening, failAlpha: number): GateCheck {
  if (!estimate) return { name, rule, verdict: "inconclusive" };
  const limit = (rule.tolerance ?? 0) + ROUNDING;
  const lowerBound = estimate.value - marginOf(estimate, 1 - failAlpha);
  const upperBound = estimate.value + marginOf(estimate, 1 - ALPHA);
  const verdict = lowerBound > limit ? "fail" : upperBound <= limit ? "pass" : "inconclusive";
  return { name, rule, verdict, worsening: estimate.value, lowerBound, upperBound };
}

function describeFailure({ name, worsening, rule }: GateCheck): string {
  return `${name} by ${formatScore(worsening, 1)} (tolerance ${rule.tolerance})`;
}

function adviceOn(open: Worsening[], failAlpha: number, items: number): { advice: string; moreItems?: number } {
  const fewestClips = Math.min(...open.map(({ clips }) => clips));
  if (fewestClips < MIN_CLIPS) {
    const moreItems = roundUp(items * (MIN_CLIPS / Math.max(1, fewestClips) - 1));
    const advice =
      `A check needs ${MIN_CLIPS} clips, and one has ${fewestClips}: that takes about ` +
      `${counted(moreItems, "more item")}, and a verdict usually takes hundreds.`;
    return { advice, moreItems };
  }
  if (open.some(({ estimate }) => !estimate)) {
    return { advice: "RS is undefined where the probe alone is hardly ever answered, so more items would not help." };
  }
  // One check is enough to fail, but it takes all of them to pass.
  const failing = open.filter((worsening) => excessOf(worsening) > 0);
  const growth =
    failing.length > 0
      ? Math.min(...failing.map((worsening) => growthToDecide(worsening, failAlpha)))
      : Math.max(...open.map((worsening) => growthToDecide(worsening, ALPHA)));
  const needed = items * (growth - 1);
  if (needed > MOST_MORE_ITEMS) {
    return { advice: "A worsening lies so near its tolerance that more items would not help: change the tolerance." };
  }
  const moreItems = roundUp(needed);
  return { advice: `About ${counted(moreItems, "more item")}, on new clips, would decide it.`, moreItems };
}

function excessOf({ estimate, rule }: Worsening): number {
  return (estimate?.value ?? 0) - (rule.tolerance ?? 0);
}

/** How many times the items it takes for a bound to clear the tolerance. A margin shrinks with their square root. */
function growthToDecide(worsening: Worsening, alpha: number): number {
  const { estimate } = worsening;
  if (!estimate) return Infinity;
  const reach = marginOf(estimate, 1 - alpha) + normalQuantile(POWER) * estimate.standardError;
  return (reach / excessOf(worsening)) ** 2;
}

/** To two digits, since it is a rough figure. */
function roundUp(count: number): number {
  const step = 10 ** Math.max(0, Math.floor(Math.log10(count)) - 1);
  return Math.max(1, Math.ceil(count / step) * step);
}
