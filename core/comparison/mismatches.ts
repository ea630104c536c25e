// Differences that make two sides incomparable, because their scores measure different things.

import type { Problem, Provenance, Warning } from "../../protos/types.ts";
import { FramegaugeError } from "../base/errors.ts";
import { quote } from "../base/wording.ts";
import { resolveSettings } from "../protocols/settings.ts";
import { READER } from "../scoring/answers/reader.ts";
import { rubricVersion } from "../scoring/open-ended/judge.ts";
import { isContinuous, protocolIn, type ResultShape } from "./result-shape.ts";

interface Measure {
  subject: string;
  remedy: string;
  /** Undefined where a side does not say. */
  of(shape: ResultShape): string | undefined;
}

const RESCORE = "Rescore one of them as the other was scored.";

const MEASURES: Measure[] = [
  { subject: "The protocol", remedy: "Run both under one protocol.", of: (shape) => protocolIn(shape).name },
  { subject: "The source of the frames", remedy: "Results of two sources are never merged.", of: sourceOf },
  {
    subject: "The scoring",
    remedy: "Ask both the same kind of item.",
    of: (shape) => (shape.items.length === 0 ? undefined : isContinuous(shape) ? "open-ended" : "by option"),
  },
  { subject: "The metric", remedy: RESCORE, of: metricOf },
  { subject: "The judge", remedy: RESCORE, of: judgeOf },
  { subject: "The rubric", remedy: RESCORE, of: rubricOf },
];

/** Not even the common part of such sides can be compared. */
export function refuseMismatches(baseline: ResultShape, candidate: ResultShape): void {
  const problems = MEASURES.flatMap(({ subject, remedy, of }): Problem[] => {
    const [before, after] = [of(baseline), of(candidate)];
    if (before === undefined || after === undefined || before === after) return [];
    return [{ message: `${subject} is ${before} in the baseline, and ${after} in the candidate. ${remedy}` }];
  });
  if (problems.length === 0) return;
  const message = "The baseline and the candidate do not measure the same thing.";
  throw new FramegaugeError("invalid", "NOT_COMPARABLE", message, problems);
}

/** What `refuseMismatches` could not check. */
export function unknownMeasures(sides: ResultShape[]): Warning[] {
  const warnings: Warning[] = [];
  if (sides.some((side) => isContinuous(side) && metricOf(side) === undefined)) {
    const message = "A side does not say which metric or judge scored it. Both are taken to be scored alike.";
    warnings.push({ reason: "METRIC_UNKNOWN", message });
  }
  if (sides.some((side) => "source" in protocolIn(side).settings.fields && sourceOf(side) === undefined)) {
    const message = "A side does not say whether its frames were raw or cached. Both are taken to be of one source.";
    warnings.push({ reason: "SOURCE_UNKNOWN", message });
  }
  return warnings;
}

/** With the same settings, a model can still get different input, since a server's flags change what it is shown. */
export function servingWarnings(baseline: ResultShape, candidate: ResultShape): Warning[] {
  const differences: [string, string, (provenance: Provenance) => string | undefined][] = [
    ["FRAME_TIMES_DIFFER", "The frame times that the model was told are", frameTimesOf],
    [
      "ACCEPTED_FAULTS_DIFFER",
      "The accepted faults are",
      ({ preflight }) => preflight?.acceptedFaults.join(", ") || "none",
    ],
  ];
  return differences.flatMap(([reason, subject, of]) => {
    const [before, after] = [baseline, candidate].map(({ provenance }) => provenance.server && of(provenance));
    if (!before || !after || before === after) return [];
    const message =
      `${subject} ${before} in the baseline, and ${after} in the candidate. ` +
      "A change may come from this, and not from the model: evaluate the baseline again.";
    return [{ reason, message }];
  });
}

/** Files of other tools are read now, and an evaluation's replies were read when they came. */
export function readerWarnings(baseline: ResultShape, candidate: ResultShape): Warning[] {
  const [before, after] = [baseline, candidate].map(({ provenance: { evaluation, versions } }) =>
    evaluation ? (versions.reader ?? "1") : undefined,
  );
  if (!before || !after || before === after || isContinuous(baseline)) return [];
  const older = (before === READER ? candidate : baseline).provenance.evaluation;
  const message =
    `The baseline's replies were read by reader ${before}, and the candidate's by reader ${after}. A change may come ` +
    `from this, and not from the model. To read them again, with no model call: framegauge rescore ${older}`;
  return [{ reason: "READERS_DIFFER", message }];
}

/** Reports from 0.1.0 lack this field, and that version never sent a video's true frame times. */
function frameTimesOf({ preflight, settings }: Provenance): string | undefined {
  return (settings?.delivery ?? "images") === "images" ? undefined : (preflight?.frameTimes ?? "wrong");
}

function sourceOf({ provenance: { settings }, source }: ResultShape): string | undefined {
  const resolved = settings && resolveSettings(settings);
  const stated = resolved && "source" in resolved ? resolved.source : source;
  return stated && quote(stated);
}

function metricOf({ provenance, metric }: ResultShape): string | undefined {
  const stated = provenance.settings?.metric ?? metric;
  return stated && quote(stated);
}

function judgeOf({ provenance: { settings } }: ResultShape): string | undefined {
  const judge = settings?.metric === "judge" ? settings.judge : undefined;
  return judge && quote(`${judge.model} @ ${judge.checkpoint}`);
}

function rubricOf({ provenance: { settings } }: ResultShape): string | undefined {
  const rubric = settings && resolveSettings(settings).rubric;
  return rubric && `version ${rubricVersion(rubric)}`;
}
