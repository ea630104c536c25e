import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { range } from "../../../core/base/collections.ts";
import { sha256 } from "../../../core/base/digest.ts";
import { seededRandom } from "../../../core/statistics/random.ts";
import { encodeVideo } from "../../../platform/media/ffmpeg.ts";
import { scratch } from "../scratch.ts";
import { chunksOf } from "../teams.ts";
import { until } from "../until.ts";
import { startModelServer } from "./model-server.ts";

export const LEAK = "What colour is a ripe banana?";
export const FALSE_ANSWER = "A purple giraffe";

/** Names what each prompt of a build asks for. */
export function jobOf({ prompt }) {
  const openings = {
    "Describe this frame": "caption",
    "Write test questions": "questions",
    "Answer a question": "blind",
    "Compare two answers": "sameness",
    "Check a test question": "support",
    "Write wrong options": "distractors",
  };
  return Object.entries(openings).find(([opening]) => prompt.startsWith(opening))?.[1];
}

/**
 * Plays all three models of a build. For each clip it writes a question that leaks for AP, one with a false answer for
 * OR, none for OCR, and a sound one for any other task. It finds the false answer only if it is shown frames.
 */
export function scriptedModels(call) {
  const { prompt, images } = call;
  const write = () => {
    const task = /^Task (\w+):/m.exec(prompt)[1];
    const scene = `view ${/"View (\w+)/.exec(prompt)[1]}`;
    const planted = {
      OCR: [],
      AP: [{ scene, question: LEAK, answer: "Yellow" }],
      OR: [{ scene, question: "What stands on the left?", answer: FALSE_ANSWER }],
    };
    return { questions: planted[task] ?? [{ scene, question: `How many ${task} marks are there?`, answer: 3 }] };
  };
  const replies = {
    questions: write,
    blind: () => ({ answer: prompt.includes(LEAK) ? "It is yellowish" : prompt.includes("RR marks") ? "7" : null }),
    sameness: () => ({ same: prompt.includes("yellowish") }),
    support: () => ({ seen: "No giraffe.", supported: !(images.length > 1 && prompt.includes(FALSE_ANSWER)) }),
    distractors: () => ({ distractors: ["Three", "2", "two", "4", "-5"] }),
  };
  const job = jobOf(call);
  if (job === "caption") return `View ${sha256(images[0]).slice(0, 8)}.`;
  return `\`\`\`json\n${JSON.stringify(replies[job]())}\n\`\`\``;
}

const [WIDTH, HEIGHT, FPS] = [64, 48, 8];

/** Each scene is a pattern of blocks or, if `soft`, of waves. Unless it is `still`, it slides a pixel every two frames. */
export async function makeFootage(folder, name, scenes) {
  const frames = scenes.flatMap(({ pattern, seconds = 2.5, still, soft }) => {
    const level = (x, y) =>
      soft
        ? 128 + 120 * Math.sin((x + y) / 8)
        : 255 * seededRandom(pattern, Math.floor(x / 16), Math.floor(y / 12)).next();
    const wide = range(HEIGHT).map((y) => range(WIDTH * 2).map((x) => level(x, y)));
    return range(seconds * FPS).map((frame) => {
      const shift = still ? 0 : Math.floor(frame / 2);
      return Uint8Array.from(
        wide.flatMap((row) => row.slice(shift, shift + WIDTH).flatMap((grey) => [grey, grey, grey])),
      );
    });
  });
  await encodeVideo({ frames, width: WIDTH, height: HEIGHT, fps: FPS, path: join(folder, name) });
}

export async function buildEnded(api, { id }) {
  await until(async () => (await api.getProbeBuild({ id })).state !== "running");
  return api.getProbeBuild({ id });
}

/** A completed build with a sheet, and one that waits for ever on the `silent` server, whose model is `crew`. */
export async function buildsFor(api, silent) {
  const folder = scratch();
  await makeFootage(folder, "v.mp4", [{ pattern: "a" }]);
  const upload = async (content) => (await api.uploadFile(chunksOf(content))).sha256;
  const footage = await upload(await readFile(join(folder, "v.mp4")));
  const start = async (model, { url }) => {
    await api.createCheckpoint({ model, name: "1", serving: { endpoints: [url], servedModel: "scripted" } });
    return api.createProbeBuild({ uploads: { "v.mp4": footage }, captioner: { model, checkpoint: "1" } });
  };
  const server = await startModelServer({ answer: scriptedModels });
  const { id: build } = await buildEnded(api, await start("willing-crew", server));
  await server.close();
  const [{ id: candidate }] = (await api.listProbeCandidates({ id: build })).candidates;
  const sheet = await upload(`id,decision\n${candidate},accept\n`);
  return {
    build,
    candidate,
    sheet,
    footage,
    crew: "silent-crew",
    runningBuild: (await start("silent-crew", silent)).id,
  };
}
