// The items that a protocol singles out, as a dataset in our own format.
import { FramegaugeError } from "../base/errors.ts";
import type { OutputTable } from "../base/output-table.ts";
import { clipNamed } from "../evaluation/item.ts";
import type { TrialsInput } from "../protocols/common/protocol.ts";
import { ALL_PROTOCOLS, type AnyProtocol } from "../protocols/index.ts";
import { protocolOfInput } from "../protocols/report.ts";

const COLUMNS = ["id", "video", "start", "end", "question", "options", "answer", "task"];

export function requireSubset({ name, subset }: AnyProtocol): NonNullable<AnyProtocol["subset"]> {
  if (subset) return subset;
  const others = ALL_PROTOCOLS.filter((protocol) => protocol.subset).map((protocol) => protocol.name);
  const message = `The ${name} protocol singles out no items. These do: ${others.join(", ")}.`;
  throw new FramegaugeError("precondition", "NO_SUBSET", message);
}

export function subsetTable(input: TrialsInput): OutputTable {
  const items = requireSubset(protocolOfInput(input))(input);
  if (items.some(({ question, truth }) => !question || !truth)) {
    const message = "A dataset needs each item's question and answer, and these results lack them.";
    throw new FramegaugeError("precondition", "NO_SUBSET", message);
  }
  const rows = items.map(({ item, clip, question, options = [], truth, task, strata }) => ({
    ...strata,
    id: item,
    ...clipNamed(clip),
    question,
    options: options.length > 0 ? options : undefined,
    // In brackets, since an option's own text may be a letter.
    answer: options.length > 0 ? `(${truth})` : truth,
    task,
  }));
  const strata = items.flatMap((item) => Object.keys(item.strata ?? {}));
  return { name: "items", columns: [...new Set([...COLUMNS, ...strata.sort()])], rows };
}
