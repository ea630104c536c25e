import { asResults, EXAMPLE, simulate } from "../../../core/protocols/position/evidence/simulation.ts";
import { resolveSettings } from "../../../core/protocols/settings.ts";

export const NO_PROVENANCE = { files: [], versions: {}, calibration: false };

/** One side of a comparison, simulated. Sides with different `run`s share their items and not their luck. */
export function sideOf({ run = 0, provenance = {}, ...scenario } = {}) {
  const settings = resolveSettings({ positions: (scenario.curve ?? EXAMPLE.curve).length });
  return {
    provenance: { ...NO_PROVENANCE, model: "m", dataset: "d", datasetDigest: "a".repeat(64), settings, ...provenance },
    results: asResults(simulate({ ...EXAMPLE, items: 300, ...scenario }, 1, run)),
  };
}

/** A copy in which `change` gives each trial's new fields. */
export function edited(side, change) {
  return { ...side, results: side.results.map((trial) => ({ ...trial, ...change(trial) })) };
}

export function refusalOf(work) {
  try {
    work();
  } catch ({ reason, problems }) {
    return { reason, problems: problems?.map(({ field, message }) => (field ? `${field}: ${message}` : message)) };
  }
  throw new Error("Nothing was refused.");
}
