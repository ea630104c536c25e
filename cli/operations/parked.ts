import { Command } from "commander";
import { FramegaugeError } from "../../core/base/errors.ts";
import { counted } from "../../core/base/wording.ts";
import { listParked, unpark } from "../../platform/bus/parked.ts";
import type { Database } from "../../platform/database/database.ts";
import { printable } from "../../views/terminal/text.ts";
import { dataDirFlag } from "../flags/flags.ts";
import { wholeNumber } from "../flags/option-parsers.ts";
import { printJson, say } from "../terminal/messages.ts";

interface Options {
  dataDir: string;
  json?: boolean;
  all?: boolean;
}

export function parkedCommand(): Command {
  const parked = new Command("parked").description("for operators: events that a service could not handle");
  parked
    .command("list")
    .description("list them, each with its error")
    .option("--json", "print them as JSON")
    .addOption(dataDirFlag())
    .action(list);
  for (const fate of ["replay", "drop"] as const) {
    parked
      .command(fate)
      .description(fate === "replay" ? "publish them again, once the cause is fixed" : "delete them for good")
      .argument("[id...]", "as listed", (id, ids: number[] = []) => [
        ...ids,
        wholeNumber(1, Number.MAX_SAFE_INTEGER)(id),
      ])
      .option("--all", "every parked event")
      .addOption(dataDirFlag())
      .action((ids: number[], options: Options) => release(ids, fate, options));
  }
  return parked;
}

async function onDatabase<T>({ dataDir }: Options, work: (database: Database) => Promise<T>): Promise<T> {
  const { withDatabase } = await import("../../server/backends.ts");
  return withDatabase({ dataDir, environment: process.env }, work);
}

async function list(options: Options): Promise<void> {
  const parked = await onDatabase(options, listParked);
  if (options.json) return printJson({ parked });
  if (parked.length === 0) say("No event is parked.");
  for (const { id, createTime, service, topic, evaluation, error } of parked) {
    const columns = [id, createTime.toISOString(), service, topic, evaluation ?? "-", error];
    process.stdout.write(`${printable(columns.join("  "))}\n`);
  }
}

async function release(ids: number[], fate: "replay" | "drop", options: Options): Promise<void> {
  if (ids.length > 0 === Boolean(options.all))
    throw new FramegaugeError("invalid", "USAGE", "Give either ids or --all.");
  const taken = await onDatabase(options, async (database) =>
    unpark(database, options.all ? (await listParked(database)).map(({ id }) => id) : ids, fate),
  );
  say(`${fate === "replay" ? "Replayed" : "Dropped"} ${counted(taken.length, "event")}.`);
  const unknown = ids.filter((id) => !taken.includes(id));
  if (unknown.length > 0)
    throw new FramegaugeError("not-found", "EVENT_NOT_FOUND", `Not parked: ${unknown.join(", ")}.`);
}
