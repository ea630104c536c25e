import { Command } from "commander";
import { addOutputFlags, addPlaceFlags, type OutputOptions, type PlaceOptions } from "../flags/flags.ts";

export function exportRequestsCommand(): Command {
  const command = new Command("export-requests")
    .description("write an offline evaluation's pending calls in OpenAI's batch format, for `vllm run-batch`")
    .argument("<evaluation>", "the id that `run --offline` printed")
    .argument("<file>", "JSON Lines, with the frames in it");
  return addPlaceFlags(command).action(async (id: string, file: string, options: PlaceOptions) =>
    (await import("./offline.ts")).exportRequests(id, file, options),
  );
}

export function importRepliesCommand(): Command {
  const command = new Command("import-replies")
    .description("import a batch's output, and show the report once no call is pending")
    .argument("<evaluation>")
    .argument("<file>", "the output of `vllm run-batch`");
  return addOutputFlags(addPlaceFlags(command)).action(
    async (id: string, file: string, options: PlaceOptions & OutputOptions) =>
      (await import("./offline.ts")).importReplies(id, file, options),
  );
}
