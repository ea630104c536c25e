import type { Api } from "../../client/methods.ts";
import { groupBy } from "../../core/base/collections.ts";
import { allPages } from "../../core/base/pages.ts";
import { counted } from "../../core/base/wording.ts";
import { EXIT } from "../exit-codes.ts";
import { suffixed, writeOutput } from "../files/output-files.ts";
import { say } from "../terminal/messages.ts";

/** Writes each item's id with its letter, as LongVideoBench takes them. Returns whether any item has an answer. */
export async function exportPredictions(api: Api, id: string, file: string): Promise<boolean> {
  const pages = await allPages((pageToken) => api.listTrials({ id, pageSize: 1000, pageToken }));
  const trials = pages.flatMap((page) => page.trials);
  const byCondition = groupBy(trials, ({ condition }) => condition);
  for (const [condition, own] of byCondition) {
    const predictions = own.flatMap(({ item, options, choice = "", reply }) =>
      reply ? [[item, options.length > 0 ? choice : reply.text]] : [],
    );
    const path = byCondition.size > 1 ? suffixed(file, condition.replace(/\W/g, "_")) : file;
    await writeOutput(path, `${JSON.stringify(Object.fromEntries(predictions), null, 1)}\n`);
  }
  const unread = trials.filter(({ reply, options, choice }) => reply && options.length > 0 && !choice).length;
  if (unread > 0) say(`${counted(unread, "reply chooses", "replies choose")} no option. None is guessed: each is "".`);
  const missing = trials.filter(({ reply }) => !reply).length;
  if (missing > 0) {
    say(
      `${counted(missing, "trial has", "trials have")} no reply, and no prediction. framegauge retry ${id} asks again.`,
    );
    process.exitCode = EXIT.failedTrials;
  }
  const isScored = trials.some(({ truth }) => truth);
  if (!isScored) say("The answers are hidden, so nothing was scored.");
  return isScored;
}
