import { Command } from "commander";
import { CLIPS_PER_ROUND, MAX_CLIPS } from "../../calibration/titles.ts";
import { wholeNumber } from "../option-parsers.ts";
import { shellWord } from "../terminal/shell-word.ts";

export function probesCommand(): Command {
  const probes = new Command("probes").description("make videos and questions to evaluate with");
  probes
    .command("generate")
    .description("write small videos, and questions whose answers are known by construction")
    .argument("<folder>", "where to write them")
    .option("--clips <n>", "videos to make, with 3 questions each", wholeNumber(1, MAX_CLIPS), CLIPS_PER_ROUND)
    .option("--seed <n>", "the same seed gives the same probes", wholeNumber(0, 2 ** 31 - 1), 0)
    .action(async (folder: string, { clips, seed }: { clips: number; seed: number }) => {
      const { generateProbes } = await import("../../calibration/generate.ts");
      const { dataset, videos, items } = await generateProbes({ folder, clips, seed });
      console.log(
        `${folder} holds ${items} questions about ${clips} ${clips === 1 ? "video" : "videos"}. ` +
          "To evaluate a model on them, put in its server and name:\n\n" +
          `  framegauge run --dataset ${shellWord(dataset)} --videos ${shellWord(videos)} ` +
          "--endpoint http://localhost:8000/v1 --model NAME",
      );
    });
  return probes;
}
