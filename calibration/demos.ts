import type { Pattern, Protocol as ProtocolName, Settings } from "../protos/types.ts";
import type { CalibrationServerOptions } from "./server.ts";

interface Demo {
  /** What the report should find, in words. */
  planted: string;
  settings: Settings;
  server?: Partial<CalibrationServerOptions>;
}

/** The same under both protocols, so that the demo's position run can be explained. */
const CAUSE: Demo["server"] = { causes: ["finding"], remedy: "numbered", contextLimit: 10 };

/** The demo labels its checkpoint with the planted curve, so that `framegauge explain` can serve that model again. */
export const DEMO_LABEL = "framegauge-demo-curve";

/** What `framegauge demo` asks under each protocol. */
export const DEMOS: Record<ProtocolName, (curve: Pattern) => Demo> = {
  position: (curve) => ({ planted: `the curve "${curve}"`, settings: {}, server: CAUSE }),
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
  explain: (curve) => ({ planted: `the curve "${curve}", its cause and a remedy`, settings: {}, server: CAUSE }),
};
