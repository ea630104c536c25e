export interface ContextBudget {
  contextTokens: number;
  /** All that is not frames: the text, and the room kept for the reply. */
  promptTokens: number;
  tokensPerFrame: number;
  /** The extra tokens of each frame: markers, a timestamp, and a share of its clip's overhead. */
  prefixTokens: number;
}

/** The most frames that fit in a model's context. */
export function frameCeiling({ contextTokens, promptTokens, tokensPerFrame, prefixTokens }: ContextBudget): number {
  // Costs are means, so a context that fits exactly must not lose its last frame to rounding.
  return Math.max(0, Math.floor((contextTokens - promptTokens) / (tokensPerFrame + prefixTokens) + 1e-9));
}
