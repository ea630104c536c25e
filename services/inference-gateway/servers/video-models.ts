// What a model's name tells of how it treats video.
import type { Warning } from "../../../protos/types.ts";
import type { Profile, Proposal } from "./profile.ts";

export const QWEN = /qwen[\d._-]*(vl|omni)|qwen3[._]\d|qvq/i;
export const QWEN_2_5 = /qwen2[._]5/i;
/** Model families that encode a video differently from a series of images. */
const OTHER_VIDEO_MODELS =
  /llava[\w.-]*(video|onevision)|video[_-]?(llava|llama|chat)|internvideo|glm[_-]?4\.\dv|mimo[_-]?vl|longva|keye/i;

export function isNamed(family: RegExp, { servedModel, server }: Proposal): boolean {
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
  ];
}

export const MAY_RESAMPLE: Warning = {
  reason: "VIDEO_RESAMPLED",
  message: "The server samples the MP4 by its own rule, so the model may not see exactly the frames that were sent.",
};
