import type { ProtocolView } from "../../model/protocol-view.ts";

export const ablationView: ProtocolView = {
  question: "does it use the video, several frames and their order?",
  source: "framegauge, after TVBench (arXiv 2410.07752) and TOMATO (arXiv 2410.23266)",
  flags: [
    {
      flag: "--ablation-frames <n>",
      description: "frames of each clip (default: 16)",
      takes: "count",
      form: { field: "ablationFrames", label: "Frames", placeholder: "16" },
    },
  ],
  title: () => "Ablation",
  basis: ({ provenance: { settings } }) => (settings ? [`${settings.ablationFrames} frames`] : []),
  describeSettings: ({ ablationFrames }) => `ablation of ${ablationFrames} frames`,
  drift: [
    { metric: "order_effect", title: "What the frames' order adds", unit: "Points" },
    { metric: "accuracy_full", title: "Accuracy with all the frames", unit: "%" },
    { metric: "frames_effect", title: "What more than one frame adds", unit: "Points" },
    { metric: "accuracy_full_vs_baseline", title: "Accuracy against the baseline", unit: "Points", change: true },
  ],
};
