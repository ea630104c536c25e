import * as z from "zod";
import { refuseProblems } from "../../core/base/errors.ts";
import { parseOrRefuse } from "../../core/base/parse.ts";
import { requestSchema } from "../../core/base/requests.ts";
import { counted } from "../../core/base/wording.ts";
import { readSettingsFile } from "../../platform/config/settings-file.ts";
import { messageType } from "../../protos/schema.ts";
import type { ColumnMapping, Problem, Suite } from "../../protos/types.ts";
import { withConnection } from "../connection/connection.ts";
import { pathsBeside } from "../datasets/paths-beside.ts";
import { registerDataset } from "../datasets/register-dataset.ts";
import type { PlaceOptions } from "../flags/flags.ts";
import { printJson, say } from "../terminal/messages.ts";

type Options = PlaceOptions & { model: string };

const optionalPath = z.string().optional();

/** A Suite, in which an entry with `videos` names files, and a baseline may be just a checkpoint of the same model. */
const suiteFile = z.looseObject({
  entries: z.array(
    z.looseObject({
      videos: optionalPath,
      backgrounds: optionalPath,
      passages: optionalPath,
      subtitles: optionalPath,
      columns: requestSchema(messageType("ColumnMapping")).optional() as z.ZodType<ColumnMapping | undefined>,
      skipBadRows: z.boolean().optional(),
    }),
  ),
  baseline: z.unknown().optional(),
});

export async function setSuite(file: string, { model, ...place }: Options): Promise<void> {
  const written = await readSettingsFile(file, suiteFile);
  const baseline = typeof written.baseline === "string" ? { model, checkpoint: written.baseline } : written.baseline;
  const entries = written.entries.map(
    ({ videos: _v, backgrounds: _b, passages: _p, subtitles: _t, columns: _c, skipBadRows: _s, ...entry }) => entry,
  );
  const shape = requestSchema(messageType("Suite"), "file");
  const suite = parseOrRefuse(shape, { ...written, model, baseline, entries }, "SUITE_INVALID", file) as Suite;

  await withConnection(place, async (connection) => {
    const problems: Problem[] = [];
    for (const [index, entry] of suite.entries.entries()) {
      const { videos, backgrounds, passages, subtitles, columns, skipBadRows } = written.entries[index] ?? {};
      if (videos === undefined) continue;
      say(`Checking ${entry.dataset} and its videos…`);
      const paths = pathsBeside(file, { path: entry.dataset, videos, backgrounds, passages, subtitles });
      const checked = await registerDataset(connection, place, {
        ...paths,
        where: entry.settings?.where,
        columns,
        skipBadRows,
      });
      problems.push(...checked.problems);
      entry.dataset = checked.dataset?.id ?? entry.dataset;
    }
    refuseProblems("INPUT_INVALID", "the suite's datasets", problems);
    await connection.api.setSuite(suite);
    say(`Each checkpoint that is posted to ${model} now runs ${counted(suite.entries.length, "entry", "entries")}.`);
  });
}

export function showSuite({ model, ...place }: Options): Promise<void> {
  return withConnection(place, async ({ api }) => printJson(await api.getSuite({ model })));
}
