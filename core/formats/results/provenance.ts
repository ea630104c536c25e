import * as z from "zod";
import { messageType } from "../../../protos/schema.ts";
import type { Choices, Prefill, Provenance, Settings, Warning } from "../../../protos/types.ts";
import { describeProblem, FramegaugeError, messageOf } from "../../base/errors.ts";
import { parseOrRefuse } from "../../base/parse.ts";
import { requestSchema } from "../../base/requests.ts";
import { printable } from "../../base/wording.ts";
import { PROFILE_NAMES } from "../../evaluation/serving/serving.ts";
import { resolveSettings } from "../../protocols/settings.ts";
import type { Row } from "../table/row.ts";

/** Includes the evaluation's warnings that cannot be derived from its rows. */
export type StatedProvenance = Provenance & { warnings?: Warning[] };

const provenanceSchema = z.object({
  evaluation: z.string().optional(),
  revision: z.int32().min(0).optional(),
  model: z.string().optional(),
  checkpoint: z.string().optional(),
  dataset: z.string().optional(),
  datasetDigest: z.string().optional(),
  settings: z.custom<Settings>().optional(),
  files: z.array(z.string()).default([]),
  versions: z.record(z.string(), z.string()).default({}),
  calibration: z.boolean().default(false),
  server: z
    .object({ profile: z.enum(PROFILE_NAMES), serves: z.string(), contextTokens: z.int32().optional() })
    .optional(),
  preflight: z
    .object({
      frameTimes: z.enum(["none", "exact", "approximate", "wrong"]).optional(),
      acceptedFaults: z.array(z.string()),
    })
    .optional(),
  choices: z.lazy(() => requestSchema(messageType("Choices"))).optional() as z.ZodType<Choices | undefined>,
  stopped: z.boolean().optional(),
  gateLooks: z.int32().min(1).optional(),
  passLooks: z.int32().min(1).optional(),
  passedEarly: z.boolean().optional(),
  prefill: z.lazy(() => requestSchema(messageType("Prefill"))).optional() as z.ZodType<Prefill | undefined>,
  warnings: z.array(z.object({ reason: z.string(), message: z.string() })).default([]),
} satisfies Record<keyof StatedProvenance, z.ZodType>);

export function unknownProvenance(files: string[]): Provenance {
  return { files, versions: {}, calibration: false };
}

/** The `provenance` cell of an export. */
export function readProvenance(row: Row): StatedProvenance | undefined {
  const text = row.text("provenance");
  if (text === undefined) return undefined;
  try {
    const provenance = parseOrRefuse(provenanceSchema, JSON.parse(text), "RESULTS_INVALID", "the provenance");
    // Only validates. The resolved defaults are not kept, since the file does not state them.
    resolveSettings(provenance.settings);
    return provenance;
  } catch (error) {
    const cause = error instanceof FramegaugeError ? error.problems.map(describeProblem).join("; ") : messageOf(error);
    return row.reject("provenance", `This is not the provenance that an export writes: ${printable(cause)}`);
  }
}
