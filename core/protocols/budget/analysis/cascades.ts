// The accuracy-cost frontier, and the policy to recommend.
import type { Cascade, Cascades, Recommendation } from "../../../../protos/types.ts";
import { at, groupBy, range } from "../../../base/collections.ts";
import { MIN_CLIPS } from "../../../statistics/jackknife.ts";
import { pick, pool, SIGNED } from "../../../statistics/pooled.ts";
import { seededRandom } from "../../../statistics/random.ts";
import { reaches } from "../labels.ts";
import type { Grid } from "../table.ts";
import { type Policy, policiesOf, replay, scoreUnder } from "./policies.ts";

type Basis = "paidCost" | "sharedCost";

/** In points. */
const DEFAULT_MAX_LOSS = 1;
const LISTED_PER_RULE = 40;

export function cascadesOf(grid: Grid, uninformative: boolean, maxLoss = DEFAULT_MAX_LOSS): Cascades | undefined {
  if (grid.rows.length === 0 || grid.conditions.length < 2) return undefined;
  const policies = policiesOf(grid);
  const all = policies.map((policy) => replay(policy, grid, range(grid.rows.length)));
  const [paid, shared] = [frontierOf(all, "paidCost"), frontierOf(all, "sharedCost")];
  const listed = new Set([
    ...paid,
    ...shared,
    ...[...groupBy(all, ({ rule }) => rule)].flatMap(([rule, own]) =>
      rule === "fixed" ? own : own.toSorted((a, b) => b.accuracy - a.accuracy).slice(0, LISTED_PER_RULE),
    ),
  ]);
  const recommend = uninformative ? undefined : recommender(grid, policies.filter(isDeployable), maxLoss);
  return {
    policies: all.filter((cascade) => listed.has(cascade)),
    tried: all.length,
    paidFrontier: paid.map(({ name }) => name),
    sharedFrontier: shared.map(({ name }) => name),
    maxLoss,
    recommendation: recommend?.("paidCost"),
    sharedRecommendation: recommend?.("sharedCost"),
  };
}

function isDeployable({ rule }: Pick<Policy, "rule">): boolean {
  return rule !== "oracle-gated";
}

/** In a tie the earlier policy stays, and fixed conditions come first. */
function frontierOf(cascades: Cascade[], basis: Basis): Cascade[] {
  const frontier: Cascade[] = [];
  for (const cascade of cascades.filter(isDeployable).sort((a, b) => a[basis] - b[basis] || b.accuracy - a.accuracy)) {
    if (cascade.accuracy > (frontier.at(-1)?.accuracy ?? -1)) frontier.push(cascade);
  }
  return frontier;
}

/** The best of many policies scores too high on the clips used to choose it, so it is scored on the other clips. */
function recommender(grid: Grid, policies: Policy[], maxLoss: number): ((basis: Basis) => Recommendation) | undefined {
  const clips = [...new Set(grid.rows.map(({ clip }) => clip))].sort();
  if (clips.length < 2 * MIN_CLIPS) return undefined;
  const choosers = new Set(
    seededRandom("cascade halves")
      .shuffled(clips)
      .slice(0, clips.length / 2),
  );
  const half = (chooses: boolean): number[] =>
    range(grid.rows.length).filter((row) => choosers.has(at(grid.rows, row).clip) === chooses);
  const [choosing, scoring] = [half(true), half(false)];
  const tried = policies.map((policy) => replay(policy, grid, choosing));
  const policyOf = (cascade: Cascade | undefined): Policy => at(policies, tried.indexOf(cascade as Cascade));
  const bestFixed = tried.filter(({ rule }) => rule === "fixed").reduce((a, b) => (b.accuracy > a.accuracy ? b : a));

  return (basis) => {
    const cheapest = frontierOf(tried, basis).find(({ accuracy }) => reaches(accuracy, bestFixed.accuracy - maxLoss));
    const [chosen, rival] = [policyOf(cheapest), policyOf(bestFixed)];
    const [policy, reference] = [replay(chosen, grid, scoring), replay(rival, grid, scoring)];
    const scores = pool(pick(grid.rows, scoring), (row, index) =>
      [rival, chosen].map((own) => scoreUnder(own, row, at(scoring, index))),
    );
    const loss = scores((means) => at(means, 0) - at(means, 1), SIGNED);
    return {
      policy,
      reference,
      loss: loss.value,
      lossInterval: chosen === rival ? undefined : loss.interval,
      saving: reference[basis] > 0 ? 100 * (1 - policy[basis] / reference[basis]) : 0,
      holds: reaches(maxLoss, loss.value),
      chosenOnClips: choosers.size,
      scoredOnClips: clips.length - choosers.size,
    };
  };
}
