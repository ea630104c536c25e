import { Command, Option } from "commander";
import { allPages } from "../../core/base/pages.ts";
import { viewOptionsOf } from "../../views/terminal/style.ts";
import { addPlaceFlags, type PlaceOptions, setting } from "../flags/flags.ts";
import { printJson, say } from "../terminal/messages.ts";

interface Options extends PlaceOptions {
  model: string;
  json?: boolean;
  csv?: boolean;
  by?: string;
}

export function historyCommand(): Command {
  const command = new Command("history")
    .description("show a model's figures by training step")
    .addOption(setting("--model <name>", "the model").makeOptionMandatory())
    .addOption(
      new Option("--by <column>", "show the mean accuracy by task, or by a stratum such as duration").conflicts("csv"),
    )
    .option("--json", "print every metric as JSON")
    .addOption(new Option("--csv", "print every metric as CSV").conflicts("json"));
  return addPlaceFlags(command).action(showHistory);
}

async function showHistory({ model, json, csv, by, ...place }: Options): Promise<void> {
  const [{ withConnection }, { historyCsv, renderHistory }, { renderBreakdowns }] = await Promise.all([
    import("../connection/connection.ts"),
    import("../../views/reports/history-terminal.ts"),
    import("../../views/reports/breakdown-terminal.ts"),
  ]);
  const pages = await withConnection(place, ({ api }) =>
    allPages((pageToken) => api.getHistory({ model, pageToken, by })),
  );
  const points = pages.flatMap((page) => page.points);
  if (json) printJson({ points });
  else if (csv) process.stdout.write(historyCsv(points));
  else if (points.length === 0) say(`No checkpoint of "${model}" has been evaluated yet.`);
  else process.stdout.write((by ? renderBreakdowns : renderHistory)(points, viewOptionsOf(process.stdout)));
}
