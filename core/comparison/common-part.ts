// What two sets of results have in common. It depends only on what was asked, never on the answers.

import type { Provenance, Warning } from "../../protos/types.ts";
import { digestOf } from "../base/digest.ts";
import { FramegaugeError } from "../base/errors.ts";
import { counted, quote, quoteSome, someOf } from "../base/wording.ts";
import { DEFAULT_TASK } from "../evaluation/item.ts";
import type { Columns } from "../protocols/common/score-table.ts";
import { protocolNamed } from "../protocols/index.ts";
import { resolveSettings } from "../protocols/settings.ts";
import { readerWarnings, refuseMismatches, servingWarnings, unknownMeasures } from "./mismatches.ts";
import { columnsOf, type ItemFacts, isContinuous, protocolIn, type ResultShape } from "./result-shape.ts";

export interface CommonPart extends Columns {
  /** Each with the clip and the task that either side states. */
  items: ItemFacts[];
  /** Both sides state the same dataset and settings, so an item that one side lacks counts as a missing result. */
  sameExperiment: boolean;
  warnings: Warning[];
}

const FACTS = ["question", "options", "truth", "clip", "task"] as const;

export function wholeOf(shape: ResultShape): CommonPart {
  return { ...columnsOf(shape), items: shape.items, sameExperiment: true, warnings: [] };
}

/** Refuses sides that differ and names each difference, unless the caller asked for their common part. */
export function commonPartOf(baseline: ResultShape, candidate: ResultShape, wanted: boolean): CommonPart {
  refuseMismatches(baseline, candidate);
  const stated = statedDifferences(baseline.provenance, candidate.provenance);
  const sameExperiment = stated.length === 0 && [baseline, candidate].every(statesExperiment);
  const { items, changed } = matchItems(baseline.items, candidate.items);
  const differences = [...stated, ...changed, ...(sameExperiment ? [] : unmatched(baseline, candidate))];
  const { isComparable = () => true } = protocolIn(candidate).conditions;
  const [from, to] = [baseline.provenance.settings, candidate.provenance.settings];
  const [before, after] = [comparedIn(baseline), comparedIn(candidate)];
  const conditions = sameExperiment
    ? [...new Set([...before, ...after])]
    : before.filter((condition) => after.includes(condition) && isComparable(condition, from, to));
  const columns = { ...columnsOf(candidate, conditions), continuous: [baseline, candidate].some(isContinuous) };
  const common = { ...columns, items, sameExperiment };
  const unknown = [
    ...unknownMeasures([baseline, candidate]),
    ...servingWarnings(baseline, candidate),
    ...readerWarnings(baseline, candidate),
  ];
  if (differences.length === 0) return { ...common, warnings: [...uncheckedWarnings(baseline, candidate), ...unknown] };

  const problems = differences.map((message) => ({ message }));
  if (items.length === 0 || conditions.length === 0) {
    const lacking = items.length === 0 ? "item" : "condition";
    const message = `The baseline and the candidate have no ${lacking} in common.`;
    throw new FramegaugeError("invalid", "NOTHING_IN_COMMON", message, problems);
  }
  if (!wanted) {
    const message =
      "The baseline and the candidate are not the same experiment. " +
      "To compare what they have in common, add --common-part (commonPart in the API).";
    throw new FramegaugeError("invalid", "NOT_COMPARABLE", message, problems);
  }
  const message =
    `Only the common part is compared: ${counted(items.length, "item")} under ${counted(conditions.length, "condition")}. ` +
    `${differences.join(" ")} A change may come from this, and not from the model.`;
  return { ...common, warnings: [{ reason: "COMMON_PART", message }, ...unknown] };
}

function comparedIn(shape: ResultShape): string[] {
  return columnsOf(shape).conditions;
}

function byId(items: ItemFacts[]): Map<string, ItemFacts> {
  return new Map(items.map((facts) => [facts.item, facts]));
}

function statesExperiment({ provenance }: ResultShape): boolean {
  return provenance.datasetDigest !== undefined && provenance.settings !== undefined;
}

function uncheckedWarnings(baseline: ResultShape, candidate: ResultShape): Warning[] {
  if ([baseline, candidate].every(statesExperiment)) return [];
  const message =
    "Results without provenance do not say which videos and settings they come from. Those are taken to be the same.";
  return [{ reason: "PROVENANCE_UNKNOWN", message }];
}

function statedDifferences(baseline: Provenance, candidate: Provenance): string[] {
  const differences: string[] = [];
  const differ = (subject: string, before: string, after: string): void =>
    void differences.push(`${subject} is ${before} in the baseline, and ${after} in the candidate.`);
  if (areOtherDatasets(baseline, candidate)) differ("The dataset", datasetOf(baseline), datasetOf(candidate));
  if (baseline.settings && candidate.settings) {
    const [before, after] = [resolveSettings(baseline.settings), resolveSettings(candidate.settings)];
    const { uncompared = [] } = protocolNamed(before.protocol).settings;
    const names = Object.keys({ ...before, ...after }).filter((name) => !uncompared.includes(name));
    for (const name of names.sort() as (keyof typeof before)[]) {
      if (digestOf([before[name]]) !== digestOf([after[name]]))
        differ(`The setting ${name}`, spell(before[name]), spell(after[name]));
    }
  }
  return differences;
}

/** Compares digests, or else names. Tools spell the same name differently, such as Video-MME and videomme. */
function areOtherDatasets(...sides: [Provenance, Provenance]): boolean {
  const byDigest = sides.every(({ datasetDigest }) => datasetDigest);
  const [before, after] = sides.map(({ dataset, datasetDigest }) =>
    byDigest ? datasetDigest : dataset?.toLowerCase().replace(/[\s_-]/g, ""),
  );
  return Boolean(before && after) && before !== after;
}

function datasetOf({ dataset = "", datasetDigest }: Provenance): string {
  return quote(dataset) + (datasetDigest ? ` (digest ${datasetDigest.slice(0, 12)})` : "");
}

function spell(setting: unknown): string {
  return typeof setting === "string" ? quote(setting) : (JSON.stringify(setting) ?? "not set");
}

/** An id is the same item only if the two sides agree on every fact that both of them state. */
function matchItems(baseline: ItemFacts[], candidate: ItemFacts[]): { items: ItemFacts[]; changed: string[] } {
  const others = byId(candidate);
  const items: ItemFacts[] = [];
  const disputed = new Map(FACTS.map((fact) => [fact, [] as string[]]));
  for (const own of baseline) {
    const other = others.get(own.item);
    if (!other) continue;
    const [before, after] = [statedFacts(own), statedFacts(other)];
    const fact = FACTS.find((name) => before[name] && after[name] && before[name] !== after[name]);
    if (fact) disputed.get(fact)?.push(own.item);
    else items.push({ item: own.item, clip: before.clip ?? other.clip, task: before.task ?? other.task });
  }
  const changed = [...disputed]
    .filter(([, ids]) => ids.length > 0)
    .map(
      ([fact, ids]) => `${counted(ids.length, "item differs", "items differ")} in ${fact}: ${quoteSome(ids.sort())}.`,
    );
  return { items, changed };
}

/** A table without clips names each after its item, and one without tasks has the default task. */
function statedFacts(facts: ItemFacts): Partial<Record<(typeof FACTS)[number], string>> {
  const { item, clip, task, question, options, truth } = facts;
  return {
    question,
    truth,
    options: options?.length ? JSON.stringify(options) : undefined,
    clip: clip === item ? undefined : clip,
    task: task === DEFAULT_TASK ? undefined : task,
  };
}

function unmatched(baseline: ResultShape, candidate: ResultShape): string[] {
  const onlyIn = (side: string, own: ResultShape, other: ResultShape): string[] => {
    const known = byId(other.items);
    // A stopped side lacks items whatever its plan was. The stop itself keeps the gate from passing.
    const items = own.items.flatMap(({ item }) => (known.has(item) || other.provenance.stopped ? [] : [item])).sort();
    const shared = comparedIn(other);
    const conditions = comparedIn(own).filter((name) => !shared.includes(name));
    return [
      ...(items.length > 0 ? [`Only the ${side} has ${counted(items.length, "item")}: ${quoteSome(items)}.`] : []),
      ...(conditions.length > 0 ? [`Only the ${side} has these conditions: ${someOf(conditions)}.`] : []),
    ];
  };
  return [...onlyIn("baseline", baseline, candidate), ...onlyIn("candidate", candidate, baseline)];
}
