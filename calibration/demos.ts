import type { Pattern, Protocol as ProtocolName, Settings } from "../protos/types.ts";

/** What `framegauge demo` asks under each protocol, and what it should find. */
export const DEMOS: Record<ProtocolName, (curve: Pattern) => { planted: string; settings: Settings }> = {
  position: (curve) => ({ planted: `the curve "${curve}"`, settings: {} }),
  budget: () => ({
    planted: "items that flip with the frame budget",
    // The matched grid at an eighth of its frames, with another policy, a lower resolution and the repeat control.
    settings: {
      budgets: ["text", "2f", "4f", "8f", "8f/dense-start", "8f@38k"],
      repeatControl: "4f",
      optionProbabilities: true,
    },
  }),
};
