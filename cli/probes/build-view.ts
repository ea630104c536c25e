import { counted } from "../../core/base/wording.ts";
import type { ProbeBuild, ProbeStep } from "../../protos/types.ts";
import { withHeader } from "../../views/model/text-table.ts";
import { painter, viewOptionsOf } from "../../views/terminal/style.ts";
import { layOut } from "../../views/terminal/table.ts";

const STEPS: Record<ProbeStep, { name: string; doing: string }> = {
  cut: { name: "Clips that are long enough", doing: "Cutting" },
  motion: { name: "  that move", doing: "Choosing clips" },
  sharpness: { name: "  that are sharp", doing: "Choosing clips" },
  duplicates: { name: "  that are unlike the others", doing: "Choosing clips" },
  captions: { name: "  that have captions", doing: "Captioning" },
  questions: { name: "Questions that were written", doing: "Writing questions" },
  blind: { name: "  that need the video", doing: "Asking a blind model" },
  support: { name: "  that the video supports", doing: "Checking answers" },
  distractors: { name: "  that have their options", doing: "Writing distractors" },
};

export function describeProgress({ state, step, calls, callsDone, waitingFor }: ProbeBuild): string {
  const doing = step ? STEPS[step].doing : state;
  const replies = calls > 0 ? `, ${callsDone} of ${counted(calls, "call")} so far` : "";
  return `${doing}${replies}${waitingFor ? `; waiting for ${waitingFor}` : ""}`;
}

export function describeReview({ candidates, accepted, edited, rejected }: ProbeBuild): string {
  const pending = candidates - accepted - edited - rejected;
  return `${counted(candidates, "candidate")}: ${accepted} accepted, ${edited} edited, ${rejected} rejected, and ${pending} model-labelled without a review.`;
}

function printTable(rows: (string | number)[][], textColumns: number): void {
  const lines = layOut(
    withHeader(
      rows.map((row) => row.map(String)),
      textColumns,
    ),
    painter(viewOptionsOf(process.stdout).color),
  );
  process.stdout.write(`${lines.join("\n")}\n`);
}

export function printBuild(build: ProbeBuild): void {
  const { id, videos, steps, state } = build;
  process.stdout.write(
    `${id}, of ${counted(videos, "video")}: ${describeProgress(state === "running" ? build : { ...build, calls: 0 })}\n\n`,
  );
  const rows = steps.map(({ step, entered, dropped, faults }) => [
    STEPS[step].name,
    entered,
    dropped,
    faults,
    entered - dropped - faults,
  ]);
  printTable([["Step", "Entered", "Dropped", "Faults", "Kept"], ...rows], 1);
  if (state === "completed") process.stdout.write(`\n${describeReview(build)}\n`);
}

export function printBuilds(builds: ProbeBuild[]): void {
  const rows = builds.map(({ id, name, state, createTime, videos, candidates, accepted, edited, rejected }) => [
    ...[id, name, state, createTime],
    ...[videos, candidates, accepted + edited + rejected],
  ]);
  printTable([["Build", "Name", "State", "Created", "Videos", "Candidates", "Reviewed"], ...rows], 4);
}
