// What the results of one stage decide about the next.
import type { Choices, Remedy } from "../../../protos/types.ts";
import { at } from "../../base/collections.ts";
import { FramegaugeError } from "../../base/errors.ts";
import { counted } from "../../base/wording.ts";
import { MIN_CLIPS } from "../../statistics/jackknife.ts";
import { curveOf } from "../../statistics/scores.ts";
import type { TrialsInput } from "../common/protocol.ts";
import { worstPositions } from "../position/weak-positions.ts";
import { estimateLoss } from "./causes.ts";
import { askedPositions, remediesFor } from "./conditions.ts";
import { type Evidence, evidenceOf, isAboveZero, type Row, tableOf } from "./rows.ts";
import type { ExplainSettings } from "./settings.ts";
import { conditionsOf, type Half } from "./stages.ts";

const LOSS_ALPHA = 0.01;
/** A choice is final, so it is not made on what is left after many trials have failed. */
const MOST_LEFT_OUT = 0.2;

export function chooseNext(input: TrialsInput): Choices {
  const evidence = evidenceOf(input);
  const { rows, tally, choices } = evidence;
  const { itemsLeftOut, failures } = tally;
  if (itemsLeftOut > MOST_LEFT_OUT * (rows.length + itemsLeftOut) || new Set(rows.map(({ half }) => half)).size < 2) {
    const message = `The explanation cannot go on, since ${counted(itemsLeftOut, "item has", "items have")} a failed trial. One says: ${failures[0]}`;
    throw new FramegaugeError("precondition", "TRIALS_FAILED", message);
  }
  return choices ? { ...choices, stage: 2, remedy: bestRemedy(rows, choices) } : findLoss(evidence);
}

/** Measuring a remedy takes an interval on the second half alone. */
export function remediesToTry(settings: ExplainSettings, clipsOfSecondHalf: number): Remedy[] {
  return clipsOfSecondHalf >= MIN_CLIPS ? remediesFor(settings) : [];
}

function inHalf(rows: Row[], wanted: Half): Row[] {
  return rows.filter(({ half }) => half === wanted);
}

function findLoss({ rows, settings, isBinary }: Evidence): Choices {
  const positions = askedPositions(settings);
  const worstIn = (half: Half): number[] =>
    worstPositions(
      tableOf(inHalf(rows, half), () => positions.map((position) => [String(position)])),
      positions,
    );
  const weak = { stage: 1, firstHalf: worstIn("second"), secondHalf: worstIn("first"), hasLoss: false, remedies: [] };
  const loss = estimateLoss(rows, weak);
  if (!loss || !isAboveZero(loss, LOSS_ALPHA, isBinary)) return weak;
  const clips = new Set(inHalf(rows, "second").map(({ clip }) => clip)).size;
  return { ...weak, hasLoss: true, remedies: remediesToTry(settings, clips) };
}

/** In a tie the simpler one wins, which is listed first. */
function bestRemedy(rows: Row[], { remedies, firstHalf: positions }: Choices): Remedy {
  const columns = remedies.map((variant) => conditionsOf({ variant, positions }));
  const accuracies = curveOf(tableOf(inHalf(rows, "first"), () => columns));
  return at(remedies, accuracies.indexOf(Math.max(...accuracies)));
}
