// Whether a server can do what the settings ask of it.

import { counted } from "../../../core/base/wording.ts";
import { withoutReasoning } from "../../../core/evaluation/plain-text.ts";
import { ceilingAdvice, underEachBudget } from "../../../core/protocols/budget/shapes.ts";
import { sum } from "../../../core/statistics/summary.ts";
import type { Generation, Preflight, Reply, ServerIdentity, Warning } from "../../../protos/types.ts";
import { clipsOf, type ModelRequest } from "./model-server.ts";
import { type Profile, type Proposal, SEND_FEWER, SEND_LESS } from "./profile.ts";
import { profileOf } from "./profiles.ts";
import { videoCautions } from "./video-models.ts";

export type { Proposal };

/** What the profile alone shows to be wrong with an evaluation's settings. It makes no call, so it is never skipped. */
export function reviewSettings(proposal: Proposal): Pick<Preflight, "faults" | "warnings"> {
  const { server, generation, largestTrial } = proposal;
  const profile = profileOf(server.profile);
  const unsupported = unsupportedSettings(profile, generation);
  const warnings = [
    ...underEachBudget(largestTrial).flatMap((trial) => profile.cautions?.({ ...proposal, largestTrial: trial }) ?? []),
    ...videoCautions(proposal, profile),
    generation.thinking !== undefined &&
      profile.thinking === "template" && {
        reason: "THINKING_UNCONFIRMED",
        message: `Thinking is ${generation.thinking} only if the model's chat template reads enable_thinking.`,
      },
  ];
  return {
    faults: [
      ...unsupported.map(({ reason, message }) => ({ reason, message: `${message}.` })),
      ...sizeFaults(proposal),
    ],
    warnings: [...new Map(warnings.flatMap((warning) => (warning ? [[warning.message, warning]] : []))).values()],
  };
}

function sizeFaults({ server, generation, largestTrial }: Proposal): Warning[] {
  const refused = underEachBudget(largestTrial).flatMap(({ condition = "", frames, frameWidth, frameHeight }) => {
    const images = generation.delivery === "images" ? frames : 0;
    const fault = overLimit(server, { images, longestSide: Math.max(frameWidth, frameHeight) });
    return fault ? [{ condition, ...fault }] : [];
  });
  const { grid } = largestTrial;
  const unfit = refused.map(({ condition }) => condition);
  return refused.slice(0, 1).map(({ reason, message }) => ({
    reason,
    message: grid ? `${message}. ${ceilingAdvice(grid.budgets, unfit)}` : `${message}.`,
  }));
}

export function unsupportedSettings(profile: Profile, generation: Generation): Warning[] {
  const { title, deliveries } = profile;
  const { delivery, thinking, optionProbabilities } = generation;
  const faults = [
    !deliveries.includes(delivery) && {
      reason: "DELIVERY_UNSUPPORTED",
      message: `${title} does not take the delivery ${delivery}: use --delivery ${deliveries.join(" or ")}`,
    },
    thinking !== undefined &&
      !profile.thinking && {
        reason: "THINKING_UNSUPPORTED",
        message: `${title} has no known switch for thinking: name its --profile, or pass its own field in --extra-body`,
      },
    optionProbabilities === true &&
      !profile.optionProbabilities && {
        reason: "PROBABILITIES_UNSUPPORTED",
        message: `${title} gives no token probabilities: leave out --option-probabilities`,
      },
  ];
  return faults.filter((fault) => fault !== false);
}

/** Detects from a reply that the server accepted a setting but ignored it. */
export function ignoredSetting({ thinking, optionProbabilities }: Generation, reply: Reply): Warning | undefined {
  const { text, reasoning, finish } = reply;
  if (thinking === "off" && (reasoning?.trim() || /<think>\s*[^\s<]/.test(text))) {
    const message =
      "The model reasons despite --thinking off: leave the flag out, or pass its own switch in --extra-body";
    return { reason: "SETTING_IGNORED", message };
  }
  if (optionProbabilities && !reply.optionProbabilities && finish !== "refusal" && withoutReasoning(text).trim()) {
    const message = "The server returns no token probabilities: leave out --option-probabilities";
    return { reason: "SETTING_IGNORED", message };
  }
  return undefined;
}

/** Detects a request that cannot fit, and so need not be sent. */
export function oversize(server: ServerIdentity, request: ModelRequest, body: Buffer[]): Warning | undefined {
  const images = request.generation.delivery === "images" ? clipsOf(request).flat() : [];
  return overLimit(server, {
    images: images.length,
    imageBytes: images.reduce((most, { length }) => Math.max(most, length), 0),
    requestBytes: sum(body.map(({ length }) => length)),
  });
}

function overLimit(
  server: ServerIdentity,
  size: { images: number; longestSide?: number; imageBytes?: number; requestBytes?: number },
): Warning | undefined {
  const { title, limits: limitsOf } = profileOf(server.profile);
  const limits = limitsOf?.(server) ?? {};
  const megabytes = (bytes: number): string => `${Math.ceil(bytes / 1e5) / 10} MB`;
  const over = (
    reason: string,
    [found = 0, most = Number.POSITIVE_INFINITY]: (number | undefined)[],
    told: (amount: number) => string,
    remedy: string,
  ): Warning | undefined =>
    found > most
      ? { reason, message: `${title} takes at most ${told(most)}, not ${told(found)}: ${remedy}` }
      : undefined;
  const shrink = "lower --frame-size, or the pixels in --budgets";
  const sides = [size.longestSide, limits.longestSide?.(size.images)];
  return (
    over("TOO_MANY_IMAGES", [size.images, limits.images], (count) => counted(count, "image"), SEND_FEWER) ??
    over("IMAGE_TOO_LARGE", sides, (pixels) => `${pixels} pixels a side`, shrink) ??
    over("IMAGE_TOO_LARGE", [size.imageBytes, limits.imageBytes], (bytes) => `${megabytes(bytes)} an image`, shrink) ??
    over("REQUEST_TOO_LARGE", [size.requestBytes, limits.requestBytes], megabytes, SEND_LESS)
  );
}
