import { Command, Option } from "commander";
import { allPages } from "../../core/base/pages.ts";
import type { Protocol } from "../../protos/types.ts";
import { PROTOCOL_NAMES } from "../../views/protocols/index.ts";
import { viewOptionsOf } from "../../views/terminal/style.ts";
import { addPlaceFlags, type PlaceOptions } from "../flags/flags.ts";
import { printJson, say } from "../terminal/messages.ts";

interface Options extends PlaceOptions {
  protocol?: Protocol;
  json?: boolean;
}

export function leaderboardCommand(): Command {
  const command = new Command("leaderboard")
    .description("rank the checkpoints that were evaluated on the same dataset with the same settings")
    .argument("[dataset]", "a registered dataset's name or id (default: all)")
    .addOption(new Option("--protocol <name>", "only this protocol's boards").choices(PROTOCOL_NAMES))
    .option("--json", "print the boards as JSON");
  return addPlaceFlags(command).action(showLeaderboard);
}

async function showLeaderboard(dataset: string | undefined, { protocol, json, ...place }: Options): Promise<void> {
  const [{ withConnection }, { renderLeaderboard }] = await Promise.all([
    import("../connection/connection.ts"),
    import("../../views/reports/leaderboard-terminal.ts"),
  ]);
  const pages = await withConnection(place, ({ api }) =>
    allPages((pageToken) => api.getLeaderboard({ dataset, protocol, pageToken })),
  );
  const boards = pages.flatMap((page) => page.boards);
  if (json) printJson({ boards });
  else if (boards.length === 0) say("No such evaluation has ended yet.");
  else process.stdout.write(renderLeaderboard(boards, viewOptionsOf(process.stdout)));
}
