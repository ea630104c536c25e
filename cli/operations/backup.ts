import { Command } from "commander";
import { FramegaugeError } from "../../core/base/errors.ts";
import { dataDirFlag } from "../flags/flags.ts";
import { say } from "../terminal/messages.ts";
import { shellWord } from "../terminal/shell-word.ts";

export function backupCommand(): Command {
  return new Command("backup")
    .description("copy a data folder that nothing is using; the copy is a data folder itself")
    .argument("<folder>", "where to put the copy; it must not exist yet")
    .addOption(dataDirFlag())
    .action(async (folder: string, { dataDir }: { dataDir: string }) => {
      if (process.env.FRAMEGAUGE_DATABASE_URL) {
        const message = "FRAMEGAUGE_DATABASE_URL is set, so the data is in Postgres. Back that up with pg_dump.";
        throw new FramegaugeError("invalid", "USAGE", message);
      }
      const { copyDataFolder } = await import("../../server/backup.ts");
      await copyDataFolder(dataDir, folder);
      say(`Copied ${dataDir} to ${folder}. To restore, give --data-dir ${shellWord(folder)}, or copy it back.`);
      if (process.env.FRAMEGAUGE_BLOBS) say("Warning: FRAMEGAUGE_BLOBS is set. Copy that store too, for its uploads.");
    });
}
