import { Command } from "commander";
import { viewOptionsOf } from "../../views/terminal/style.ts";
import { list } from "../evaluation/settings-flags.ts";
import { addPlaceFlags, type PlaceOptions } from "../flags/flags.ts";
import { printJson, printWarnings } from "../terminal/messages.ts";

type Options = PlaceOptions & { budgets?: string[]; json?: boolean };

export function matchCommand(): Command {
  const command = new Command("match")
    .description("set budget evaluations side by side, on the conditions and items that they share")
    .argument("<id...>")
    .option("--budgets <list>", "the grid (default: the conditions that all of them have)", list)
    .option("--json", "print the matched grid as JSON");
  return addPlaceFlags(command).action(async (evaluations: string[], options: Options) => {
    const { withConnection } = await import("../connection/connection.ts");
    const { renderMatchedGrid } = await import("../../views/protocols/budget/terminal.ts");
    await withConnection(options, async ({ api }) => {
      const grid = await api.matchEvaluations({ evaluations, budgets: options.budgets ?? [] });
      if (options.json) printJson(grid);
      else process.stdout.write(renderMatchedGrid(grid, viewOptionsOf(process.stdout)));
      printWarnings(grid.warnings);
    });
  });
}
