import { counted, formatScore } from "../../../core/base/wording.ts";
import type { Context } from "../../../protos/types.ts";
import type { ProtocolView } from "../../model/protocol-view.ts";
import { VERDICT_NAMES } from "./evidence-presentation.ts";

const CONTEXTS: Context[] = ["multi-video", "template", "short-video", "long-video", "long-text", "interleaved"];

const score = (value: number | undefined): string => formatScore(value, 1);

export const positionView: ProtocolView = {
  question: "does it matter where the clip stands?",
  source: "Video-LevelGauge (arXiv 2508.19650)",
  flags: [
    {
      flag: "--context <name>",
      description: "what surrounds the probe (default: multi-video)",
      takes: CONTEXTS,
      form: { field: "context", label: "Context" },
    },
    {
      flag: "--positions <n>",
      description: "segments in the context (default: 10)",
      takes: "count",
      form: { field: "positions", label: "Positions", placeholder: "10" },
    },
    { flag: "--at-positions <list>", description: "ask at these only, such as 1,5,10", takes: "counts" },
    {
      flag: "--frames-per-clip <n>",
      description: "frames in a segment (default: 6)",
      takes: "count",
      form: { field: "framesPerClip", label: "Frames per clip", placeholder: "6" },
    },
    { flag: "--probe-frames <n>", description: "frames of the probe, if that differs", takes: "count" },
    { flag: "--frame-size <WxH>", description: "the size of each frame (default: 800x600)", takes: "size" },
    {
      flag: "--tokens-per-frame <n>",
      description: "what a frame costs the model, for cutting passages",
      takes: "count",
    },
    { flag: "--number-segments", description: 'put "Segment 1:" and so on before the segments', takes: "nothing" },
    { flag: "--repeat-question", description: "put the prompt before the context too", takes: "nothing" },
    { flag: "--blind", description: "send the questions without any video", takes: "nothing" },
  ],
  title: ({ provenance }) => (provenance.settings?.blind ? "Blind baseline" : "Positional bias"),
  basis: ({ position }) => (position ? [counted(position.positions.length, "position")] : []),
  verdict: ({ position }) =>
    position && { name: VERDICT_NAMES[position.evidence.verdict], kind: position.evidence.verdict },
  describeSettings: ({ context, positions = 0, blind }) =>
    `${context}, ${counted(positions, "position")}${blind ? " · blind" : ""}`,
  drift: [
    {
      metric: "p_ran",
      title: "Positional bias (P_ran)",
      unit: "Best RS minus worst",
      noise: "Noise floor: noise alone stays in it 19 times in 20",
    },
    { metric: "p_mean", title: "Mean relative score (P_mean)", unit: "RS, %" },
    { metric: "s_meta", title: "The probe alone (S_meta)", unit: "%" },
    { metric: "p_mean_vs_baseline", title: "P_mean against the baseline", unit: "Points", change: true },
  ],
  leaderboard: {
    columns: {
      Verdict: ({ position }) => (position ? VERDICT_NAMES[position.verdict] : "n/a"),
      CM: ({ position }) => score(position?.composite),
      S_meta: ({ position }) => score(position?.sMeta),
      P_mean: ({ position }) => score(position?.pMean),
      "P_ran (noise)": ({ position }) => `${score(position?.pRan)} (${score(position?.noiseFloor?.pRan.high)})`,
      "P_var (noise)": ({ position }) => `${score(position?.pVar)} (${score(position?.noiseFloor?.pVar.high)})`,
    },
    textColumns: 1,
    note: "Lower CM is better. Noise alone stays under the figure in brackets 19 times in 20.",
  },
};
