// The items that a protocol singles out, as a dataset in our own format.
import { FramegaugeError } from "../base/errors.ts";
import type { OutputTable } from "../base/output-table.ts";
import { clipNamed } from "../evaluation/item.ts";
import type { TrialsInput } from "../protocols/common/protocol.ts";
import { protocolOfInput } from "../protocols/report.ts";

const COLUMNS = ["id", "video", "start", "end", "question", "options", "answer", "task"];

export function subsetTable(input: TrialsInput): OutputTable {
  const items = protocolOfInput(input).subset(input);
  if (items.some(({ question, truth }) => !question || !truth)) {
    const message = "A dataset needs each item's question and answer, and these results lack them.";
    throw new FramegaugeError("precondition", "NO_SUBSET", message);
  }
  // In the other contexts, a dataset cannot name what surrounds its probes.
  const { context = "multi-video" } = input.provenance.settings ?? {};
  const backgroundColumn = context === "multi-video" ? "backgrounds" : "shown_backgrounds";
  const further = items.map(({ strata, cells, backgrounds }) => ({
    ...strata,
    ...cells,
    ...(backgrounds?.length && { [backgroundColumn]: backgrounds }),
  }));
  const rows = items.map(({ item, clip, question, options = [], truth, task }, index) => ({
    ...further[index],
    id: item,
    ...clipNamed(clip),
    question,
    options: options.length > 0 ? options : undefined,
    // In brackets, since an option's own text may be a letter.
    answer: options.length > 0 ? `(${truth})` : truth,
    task,
  }));
  return { name: "items", columns: [...new Set([...COLUMNS, ...further.flatMap(Object.keys).sort()])], rows };
}
