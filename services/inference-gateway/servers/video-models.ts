// What a model's name tells of how it treats video.
import type { Warning } from "../../../protos/types.ts";
import type { Profile, Proposal } from "./profile.ts";

const QWEN = /qwen[\d._-]*(vl|omni)|qwen3[._]\d|qvq/i;
const QWEN_3 = /qwen3/i;
/** Families that encode a video otherwise than as many images. */
const OTHER_VIDEO_MODELS =
  /llava[\w.-]*(video|onevision)|video[_-]?(llava|llama|chat)|internvideo|glm[_-]?4\.\dv|mimo[_-]?vl|longva|keye/i;

const QWEN_FRAMES = { fewest: 4, most: 768 };

function isNamed(family: RegExp, { servedModel, server }: Proposal): boolean {
  return family.test(servedModel) || family.test(server.serves);
}

export function videoCautions(proposal: Proposal, { deliveries }: Profile): (Warning | false)[] {
  const { delivery } = proposal.generation;
  if (proposal.largestTrial.frames === 0) return [];
  const better = deliveries.find((one) => one !== "images");
  const advice = better ? `--delivery ${better} sends video.` : "vLLM can send it video, with --delivery frame-lists.";
  return [
    delivery === "images" &&
      (isNamed(QWEN, proposal) || isNamed(OTHER_VIDEO_MODELS, proposal)) && {
        reason: "VIDEO_AS_IMAGES",
        message: `By its name this model was trained on video tokens, but it is given separate images, so its curve may differ from the one that it has on video. ${advice}`,
      },
    delivery === "mp4" &&
      isNamed(QWEN_3, proposal) && {
        reason: "FRAMES_SHRUNK",
        message:
          "Qwen3 models share one budget of pixels among a video's frames, so a long file may be shown smaller than a short one.",
      },
  ];
}

export function resampled(message: string): Warning {
  return { reason: "VIDEO_RESAMPLED", message };
}

export const MAY_RESAMPLE: Warning = resampled(
  "The server samples the MP4 by its own rule, so the model may not see exactly the frames that were sent.",
);

/** vLLM and SGLang sample a file for Qwen at the rate that ours has, but in pairs and within bounds. Else undefined. */
export function qwenResampling(proposal: Proposal): Warning | false | undefined {
  if (!isNamed(QWEN, proposal)) return undefined;
  const { frames, clips } = proposal.largestTrial;
  const perClip = frames / clips;
  const { fewest, most } = QWEN_FRAMES;
  return (
    frames > 0 &&
    (frames > most || perClip < fewest || perClip % 2 !== 0) &&
    resampled(
      `The server takes ${fewest} to ${most} frames of an MP4 for this model, in pairs, so it will drop, repeat or ` +
        `mix frames. Make --frames-per-clip, or each of --budgets, even and at least ${fewest}, with at most ${most} frames in a trial.`,
    )
  );
}
