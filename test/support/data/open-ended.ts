import { writeFile } from "node:fs/promises";

/** A numbered dataset's questions without their options. Each reference names its video. */
export async function makeOpenEnded({ path, videos, rows }) {
  const lines = rows.map(({ id, video, question }) =>
    JSON.stringify({ id, video, question, answer: referenceOf(video) }),
  );
  const own = path.replace(/\.jsonl$/, "-open.jsonl");
  await writeFile(own, lines.join("\n"));
  return { path: own, videos };
}

export function referenceOf(video) {
  return `Numbers rise in clip ${/\d+/.exec(video)}`;
}

/** Gives 5 to the reference itself, 3 to an answer that starts as it does, and 0 to any other. */
export function soundJudge({ prompt }) {
  const { reference, answer } = JSON.parse(prompt);
  const grade = answer === reference ? 5 : answer.startsWith(reference.slice(0, 12)) ? 3 : 0;
  return `I compared them.\nGrade: ${grade}`;
}
