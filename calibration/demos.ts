import type { Pattern, Protocol as ProtocolName, Settings } from "../protos/types.ts";
import type { CalibrationServerOptions } from "./server.ts";

interface Demo {
  /** What the report should find, in words. */
  planted: string;
  settings: Settings;
  server?: Partial<CalibrationServerOptions>;
}

/** What `framegauge demo` asks under each protocol. */
export const DEMOS: Record<ProtocolName, (curve: Pattern) => Demo> = {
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
  ablation: () => ({
    planted: "a need for several frames, and for their order in questions on motion,",
    settings: { ablationFrames: 8 },
    server: { vision: "ordered" },
  }),
};
