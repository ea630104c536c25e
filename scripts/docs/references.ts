import { apiPage } from "./api.ts";
import { commandsPage } from "./commands.ts";
import { limitsPage } from "./limits.ts";
import { metricsPage } from "./metrics.ts";
import { reasonsPage } from "./reasons.ts";
import { settingsPage } from "./settings.ts";

/** The generated pages of the manual, by their path. */
export async function referencePages(): Promise<Record<string, string>> {
  return {
    "docs/reference/api.md": apiPage(),
    "docs/reference/commands.md": await commandsPage(),
    "docs/reference/limits.md": limitsPage(),
    "docs/reference/metrics.md": metricsPage(),
    "docs/reference/reasons.md": reasonsPage(),
    "docs/reference/settings.md": settingsPage(),
  };
}
