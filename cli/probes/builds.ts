import { allPages } from "../../core/base/pages.ts";
import { withConnection } from "../connection/connection.ts";
import { printJson, printWarnings, say } from "../terminal/messages.ts";
import type { ShowOptions } from "./build-commands.ts";
import { printBuild, printBuilds } from "./build-view.ts";

export function showBuilds(id: string | undefined, options: ShowOptions): Promise<void> {
  return withConnection(options, async ({ api }) => {
    if (id === undefined) {
      const builds = (await allPages((pageToken) => api.listProbeBuilds({ pageToken }))).flatMap((page) => page.builds);
      return options.json ? printJson({ builds }) : printBuilds(builds);
    }
    const build = await api.getProbeBuild({ id });
    if (options.json) return printJson(build);
    printBuild(build);
    printWarnings(build.warnings);
    if (build.failure) say(build.failure.message);
  });
}

export function cancelBuild(id: string, options: ShowOptions): Promise<void> {
  return withConnection(options, async ({ api }) => {
    const build = await api.cancelProbeBuild({ id });
    if (options.json) printJson(build);
    else say(`Cancelled ${id}. To resume it, repeat its \`probes build\` command.`);
  });
}
