// Which items carry a position run's loss.
import type { Audit, LossFactor, LossFactorKind, LossGroup } from "../../../protos/types.ts";
import { at, groupBy } from "../../base/collections.ts";
import { FramegaugeError } from "../../base/errors.ts";
import { counted, subjectOf } from "../../base/wording.ts";
import { clipNamed } from "../../evaluation/item.ts";
import type { TrialResult } from "../../evaluation/results.ts";
import { isContinuous } from "../../evaluation/results.ts";
import { scoresOf, tallyTrials } from "../../evaluation/tally.ts";
import type { TrialsInput } from "../../protocols/common/protocol.ts";
import { ALONE, inOrder, positionsOf } from "../../protocols/position/conditions.ts";
import { worstPositions } from "../../protocols/position/weak-positions.ts";
import { validityOf } from "../../scoring/validity.ts";
import { adjustPValues } from "../../statistics/false-discovery.ts";
import { MIN_CLIPS } from "../../statistics/jackknife.ts";
import { pool, SIGNED } from "../../statistics/pooled.ts";
import { seededRandom } from "../../statistics/random.ts";
import { mean, quantile } from "../../statistics/summary.ts";
import { ALPHA } from "./by-video.ts";
import { type ItemLoss, testAmongClips, testByClip } from "./loss-tests.ts";

export type LossAuditInput = Pick<TrialsInput, "provenance" | "results" | "conditions" | "items"> & { seed?: number };

type Row = ItemLoss & { trial: TrialResult };

/** A drawn background is shown with about 9 probes. */
const LEAST_CLIPS_OF_BACKGROUND = 5;

const NAMES: Record<LossFactorKind, string> = {
  task: "tasks",
  "clip-length": "clip lengths",
  "video-type": "video types",
  background: "backgrounds",
};

const whyNot = "It takes a budget run.";

const OF_BUDGETS: Pick<Audit, "curve" | "risk" | "selectors" | "cases"> = {
  curve: { otherRuns: [], falls: [], whyNot },
  risk: { confused: 0, permutations: 0, factors: [], untested: [], whyNot },
  selectors: { folds: 0, selectors: [], whyNot },
  cases: { signatures: [], cases: [] },
};

export function auditLosses({ seed = 0, ...input }: LossAuditInput): Audit {
  const { provenance, results } = input;
  const conditions = inOrder(input.conditions ?? results.map(({ condition }) => condition));
  const tally = tallyTrials(results, conditions, input.items);
  const table = scoresOf(tally).map((scores, index) => ({ ...scores, trials: at(tally.items, index) }));
  const clips = seededRandom(seed, "halves").shuffled([...new Set(table.map(({ clip }) => clip))].sort());
  if (conditions[0] !== ALONE || conditions.length < 2 || clips.length < MIN_CLIPS) {
    const message = `An audit needs the probe alone, a position and ${MIN_CLIPS} clips, which ${provenance.evaluation ?? subjectOf(provenance)} lacks.`;
    throw new FramegaugeError("precondition", "NOTHING_TO_AUDIT", message);
  }
  const halves = new Map(clips.map((clip, index) => [clip, index % 2]));
  const weak = [0, 1].map((half) =>
    worstPositions(
      table.filter(({ clip }) => halves.get(clip) !== half),
      positionsOf(conditions),
    ),
  );
  const rows = table.map(({ item, clip, scores, trials }): Row => {
    const columns = at(weak, halves.get(clip) as number).map((position) => conditions.indexOf(String(position)));
    const placed = mean(columns.map((column) => at(scores, column)));
    return { item, clip, loss: at(scores, 0) - placed, trial: trials.find((one) => one.backgrounds) ?? at(trials, 0) };
  });

  const { value: loss, interval } = pool(rows, (row) => [Math.max(0, row.loss), Math.max(0, -row.loss)])(
    ([lost = 0, gained = 0]) => lost - gained,
    SIGNED,
  );
  const weakPositions = [...new Set(weak.flat())].sort((a, b) => a - b);
  const leftOut = `${counted(tally.itemsLeftOut, "item lacks", "items lack")} a reply under some condition, and the audit goes without.`;
  const luck = "The model is at chance, or gives too few answers, so its losses are luck. See its report.";
  return {
    provenance,
    seed,
    items: rows.length,
    videos: new Set(clips.map((clip) => clipNamed(clip).video)).size,
    conditions,
    ...OF_BUDGETS,
    losses: { loss, interval, weakPositions, factors: factorsOf(rows, seed) },
    warnings: [
      ...(tally.itemsLeftOut > 0 ? [{ reason: "ITEMS_LEFT_OUT", message: leftOut }] : []),
      ...(validityOf(table, [0], isContinuous(input)).uninformative
        ? [{ reason: "UNINFORMATIVE", message: luck }]
        : []),
    ],
  };
}

/** Each kind has an equal share of the error, or hundreds of backgrounds would drown a few tasks. */
function factorsOf(rows: Row[], seed: number): LossFactor[] {
  const typeOf = ({ trial }: Row): string | undefined => trial.strata?.video_type;
  const labels: Record<LossFactorKind, (row: Row) => string | string[] | undefined> = {
    task: ({ trial }) => trial.task,
    "clip-length": lengthThirds(rows),
    "video-type": typeOf,
    background: ({ trial }) => [...new Set(trial.backgrounds)],
  };
  const kinds = (Object.keys(labels) as LossFactorKind[]).map((kind) => {
    const labelled = rows.flatMap((row) => [labels[kind](row) ?? []].flat().map((name) => ({ name, row })));
    const least = kind === "background" ? LEAST_CLIPS_OF_BACKGROUND : MIN_CLIPS;
    const groups = [...groupBy(labelled, ({ name }) => name)]
      .map(([name, own]) => ({ name, members: own.map(({ row }) => row) }))
      .filter(({ members }) => countClips(members) >= least && members.length < rows.length);
    const whyNot =
      labelled.length === 0
        ? `The results name no ${NAMES[kind]}.`
        : `It takes ${NAMES[kind]} that have ${least} clips each, and other items to compare with.`;
    return { kind, groups, whyNot };
  });
  const share = kinds.filter(({ groups }) => groups.length > 0).length;
  return kinds.map(({ kind, groups, whyNot }): LossFactor => {
    if (groups.length === 0) return { kind, groups: [], whyNot };
    // Backgrounds are drawn within a video type, and must not be blamed for it.
    const test = kind === "background" ? testAmongClips(rows, typeOf, seededRandom(seed, kind)) : testByClip(rows);
    const adjusted = adjustPValues(groups.map(({ members }) => test(members)));
    const found = groups.map(({ name, members }, index): LossGroup => {
      const pValue = Math.min(1, share * at(adjusted, index));
      const loss = 100 * mean(members.map((row) => row.loss));
      return { name, items: members.length, clips: countClips(members), loss, pValue, losesMore: pValue <= ALPHA };
    });
    return { kind, groups: found.sort((a, b) => b.loss - a.loss || (a.name < b.name ? -1 : 1)) };
  });
}

function countClips(rows: Row[]): number {
  return new Set(rows.map(({ clip }) => clip)).size;
}

function lengthThirds(rows: Row[]): (row: Row) => string | undefined {
  const known = rows.flatMap(({ trial }) => trial.seconds ?? []);
  if (known.length === 0) return () => undefined;
  const [short, long] = [quantile(known, 1 / 3), quantile(known, 2 / 3)];
  const [from, to] = [short, long].map((seconds) => Number(seconds.toFixed(1)));
  return ({ trial: { seconds } }) => {
    if (seconds === undefined) return undefined;
    return seconds <= short ? `up to ${from} s` : seconds <= long ? `${from} to ${to} s` : `over ${to} s`;
  };
}
