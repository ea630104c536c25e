import { stringify } from "yaml";
import * as z from "zod";
import { tasksSchema } from "../../core/studies/probes/building/settings.ts";
import { DEFAULT_TASKS, DESCRIPTION_TASK } from "../../core/studies/probes/building/tasks.ts";
import { readSettingsFile } from "../../platform/config/settings-file.ts";
import type { ProbeTask } from "../../protos/types.ts";
import { printJson } from "../terminal/messages.ts";

const HEADING = `# For \`framegauge probes build --tasks FILE\`. Edit, remove or add tasks.
# A scene ends the sentence "Consider the scene that shows …". A task with \`openEnded: true\` gets no options.
`;

export function printTasks({ openEnded, json }: { openEnded?: boolean; json?: boolean }): void {
  const file = { tasks: [...DEFAULT_TASKS, ...(openEnded ? [DESCRIPTION_TASK] : [])] };
  if (json) printJson(file);
  else process.stdout.write(HEADING + stringify(file, { lineWidth: 120 }));
}

export async function readTasks(file: string): Promise<ProbeTask[]> {
  return (await readSettingsFile(file, z.strictObject({ tasks: tasksSchema }))).tasks;
}
