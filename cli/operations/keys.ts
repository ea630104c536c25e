import { Command, Option } from "commander";
import type { Kysely } from "kysely";
import { allPages } from "../../core/base/pages.ts";
import { ROLES } from "../../protos/routes.ts";
import type { Role } from "../../protos/types.ts";
import type { ApiTables } from "../../services/api/tables.ts";
import { dataDirFlag } from "../flags/flags.ts";
import { printJson, say } from "../terminal/messages.ts";
import { printTable } from "../terminal/print-table.ts";

interface Options {
  dataDir: string;
  json?: boolean;
}

type Keys = typeof import("../../services/api/auth/keys.ts");

export function keysCommand(): Command {
  const keys = new Command("keys").description("for operators: the teams' API keys");
  keys
    .command("create")
    .description("create a key, and its team if that is new")
    .requiredOption("--team <name>", 'lower-case letters, digits, "-" and "_"')
    .addOption(new Option("--role <role>", "what the key may do").choices(ROLES).makeOptionMandatory())
    .option("--name <text>", "who or what uses it")
    .action(create);
  keys.command("list").description("list keys, newest first").option("--team <name>", "of this team only").action(list);
  keys.command("revoke").description("revoke a key for good").argument("<id>", "as listed").action(revoke);
  for (const command of keys.commands) command.option("--json", "print the result as JSON").addOption(dataDirFlag());
  return keys;
}

/** Migrates first, since the first key is made before api has ever started. */
async function withKeys<T>({ dataDir }: Options, work: (keys: Keys, db: Kysely<ApiTables>) => Promise<T>): Promise<T> {
  const [{ withDatabase }, { migrate }, { MIGRATIONS }, keys] = await Promise.all([
    import("../../server/backends.ts"),
    import("../../platform/database/migrate.ts"),
    import("../../services/api/migrations/index.ts"),
    import("../../services/api/auth/keys.ts"),
  ]);
  return withDatabase({ dataDir, environment: process.env }, async (database) => {
    await migrate(database, "api", MIGRATIONS);
    return work(keys, database.withSchema("api") as unknown as Kysely<ApiTables>);
  });
}

async function create(options: Options & { team: string; role: Role; name?: string }): Promise<void> {
  const { team, role, name } = options;
  const key = await withKeys(options, ({ createKey }, db) => createKey(db, team, { role, name }));
  if (options.json) return printJson(key);
  say(`Created ${key.id}, with the ${role} role in team ${team}. Its secret cannot be shown again.`);
  process.stdout.write(`${key.secret}\n`);
}

async function list(options: Options & { team?: string }): Promise<void> {
  const pages = await withKeys(options, ({ listKeys }, db) =>
    allPages((pageToken) => listKeys(db, { team: options.team }, { pageToken })),
  );
  const keys = pages.flatMap((page) => page.keys);
  if (options.json) return printJson({ keys });
  if (keys.length === 0) say("There is no key yet. `framegauge keys create` makes one.");
  const rows = keys.map(({ id, createTime, revokeTime, role, team, name = "" }) => [
    id,
    `${createTime.slice(0, 16)}Z`,
    revokeTime ? "revoked" : role,
    team,
    name,
  ]);
  printTable({ columns: [], rows, textColumns: Infinity });
}

async function revoke(id: string, options: Options): Promise<void> {
  const key = await withKeys(options, ({ revokeKey }, db) => revokeKey(db, {}, id));
  if (options.json) printJson(key);
  else say(`Revoked ${key.id} of team ${key.team}.`);
}
