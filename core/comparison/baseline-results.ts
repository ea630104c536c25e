// One side of a comparison in the form that a request carries: each item's facts once, and no replies.
import type { BaselineResults } from "../../protos/types.ts";
import { at, groupBy } from "../base/collections.ts";
import { refuseProblems } from "../base/errors.ts";
import { quote } from "../base/wording.ts";
import type { Side } from "./compare.ts";

export function packSide({ provenance, results }: Side): BaselineResults {
  const items = [...groupBy(results, ({ item }) => item).values()].map((trials) => {
    const { item, clip, task, question, options = [], truth } = at(trials, 0);
    return {
      facts: { item, clip, task, question, options, truth },
      marks: trials.map(({ condition, outcome, score, choice }) => ({ condition, outcome, score, choice })),
    };
  });
  return { provenance, items };
}

export function unpackSide({ provenance, items }: BaselineResults): Side {
  const results = items.flatMap(({ facts, marks }) => marks.map((mark) => ({ ...facts, ...mark })));
  const problems = results
    .filter(({ score = 0 }) => !(score >= 0 && score <= 1))
    .map(({ item, condition }) => ({ message: `The score of ${quote(item)} under ${condition} is not from 0 to 1.` }));
  refuseProblems("RESULTS_INVALID", "the baseline's results", problems);
  return { provenance, results };
}
