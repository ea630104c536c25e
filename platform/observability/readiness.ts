import { messageOf } from "../../core/base/errors.ts";
import { within } from "../base/waiting.ts";

const CHECK_DEADLINE_MS = 2000;

/** Rejects, naming each dependency that fails its check or does not answer in time. */
export async function checkDependencies(checks: Record<string, () => Promise<unknown>>): Promise<void> {
  const faults = await Promise.all(
    Object.entries(checks).map(([name, check]) =>
      within(CHECK_DEADLINE_MS, check()).then(
        () => [],
        (error) => [`${name}: ${messageOf(error)}`],
      ),
    ),
  );
  if (faults.flat().length > 0) throw new Error(faults.flat().join("; "));
}
