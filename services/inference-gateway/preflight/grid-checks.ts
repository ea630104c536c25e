// The size checks for a grid of budgets, where no one trial is the largest in every way.

import { at } from "../../../core/base/collections.ts";
import { pixelsIn } from "../../../core/evaluation/plan.ts";
import { ceilingAdvice } from "../../../core/protocols/budget/shapes.ts";
import type { BudgetShape, GridShape, PreflightCheck, TokenFloor, TrialShape } from "../../../protos/types.ts";
import { sizeKey } from "./dropped-frames.ts";
import { floorOfShortClips, type Sizes } from "./size-checks.ts";
import { type Subject, Unanswered } from "./subject.ts";
import type { TokenMeter } from "./token-meter.ts";

type Check = (subject: Subject, meter: TokenMeter) => Promise<Sizes>;

const SEVERITY: PreflightCheck["result"][] = ["fault", "warning", "passed", "skipped"];

/** Tries the budgets from the largest down, and skips any that fits within a budget that has passed. */
export async function checkGrid(subject: Subject, grid: GridShape, meter: TokenMeter, check: Check): Promise<Sizes> {
  const tried: (Sizes & { budget: BudgetShape; fits: boolean })[] = [];
  for (const budget of grid.budgets.toSorted((a, b) => pixelsIn(b) - pixelsIn(a) || b.frames - a.frames)) {
    if (tried.some((larger) => larger.fits && larger.budget.frames >= budget.frames)) continue;
    const sizes = await check(...reshaped(subject, meter, budget));
    tried.push({ ...sizes, budget, fits: sizes.checks.every(({ result }) => result !== "fault") });
  }

  const unfit = tried.filter(({ fits }) => !fits);
  const ceilings = unfit.flatMap(({ frameCeiling }) => frameCeiling ?? []);
  const isContextAlone = unfit.every(({ checks }) =>
    checks.every(({ name, result }) => name !== "frames" || result !== "fault"),
  );
  const mostFrames = isContextAlone && ceilings.length > 0 ? Math.min(...ceilings) : undefined;
  const names = unfit.map(({ budget }) => budget.condition);
  const checks = tried
    .flatMap((sizes) => sizes.checks)
    .sort((a, b) => SEVERITY.indexOf(a.result) - SEVERITY.indexOf(b.result))
    .filter((one, index, all) => index === all.findIndex(({ name }) => name === one.name))
    .map((one) =>
      one.result === "fault"
        ? { ...one, found: `${one.found} ${ceilingAdvice(grid.budgets, names, mostFrames)}` }
        : one,
    );

  const { tokensPerFrame, frameCeiling, tokenFloor } = at(tried, 0);
  const isPredictable = unfit.length === 0 && tried.every((sizes) => sizes.tokenFloor);
  const floors = isPredictable && tokenFloor ? await floorsOf(subject, grid, meter, tokenFloor) : undefined;
  return { checks, tokensPerFrame, frameCeiling, tokenFloor: floors };
}

/** A smaller frame need not cost less, since some models tile by shape, so a floor holds only for its own size. */
async function floorsOf(subject: Subject, grid: GridShape, meter: TokenMeter, floor: TokenFloor): Promise<TokenFloor> {
  const bySize: Record<string, number> = {};
  for (const size of grid.commonSizes) {
    try {
      bySize[sizeKey(size)] = await floorOfShortClips(
        ...reshaped(subject, meter, { frameWidth: size.width, frameHeight: size.height }),
      );
    } catch (error) {
      // The trials of this size will fail later, with the server's own error message.
      if (!(error instanceof Unanswered)) throw error;
    }
  }
  return { ...floor, tokensPerFrame: 0, bySize };
}

function reshaped(subject: Subject, meter: TokenMeter, change: Partial<TrialShape>): [Subject, TokenMeter] {
  const other = { ...subject, largestTrial: { ...subject.largestTrial, ...change, frameSizesVary: false } };
  return [other, meter.about(other)];
}
