// The six contexts of Video-LevelGauge (arXiv 2508.19650, appendix A.2).
import type { Context, Warning } from "../../../protos/types.ts";
import { at, range } from "../../base/collections.ts";
import { refuseProblems } from "../../base/errors.ts";
import { counted } from "../../base/wording.ts";
import type { ClipRequest, PlanInput } from "../../evaluation/plan.ts";
import type { Probe } from "../../evaluation/probes.ts";
import { seededRandom } from "../../statistics/random.ts";
import { chooseBackgrounds, drawSome, type Scene } from "./backgrounds.ts";
import { cutPassages, generatePassage } from "./passages.ts";
import type { PositionSettings } from "./settings.ts";

/** A clip, or a passage. */
export type Segment = Omit<ClipRequest, "frames" | "width" | "height"> | string;

export interface Surroundings {
  /** The scenes of each probe, with one background segment fewer than there are positions. */
  scenes: Scene<Segment>[][];
  warnings: Warning[];
}

export type ContextInput = Omit<PlanInput, "items">;
type Surround = (probes: Probe[], settings: PositionSettings, input: ContextInput) => Surroundings;

/** Video-MME's short videos last up to 2 minutes, and its medium ones from 4. */
const LONGEST_SHORT_SECONDS = 240;
const GENERATED_VIDEOS = 4;
/** As many as the longest context needs, so that the pool is the same at every length. */
const GENERATED_PASSAGES = 100;

export const CONTEXTS: Record<Context, Surround> = {
  "multi-video": (probes, settings) => ({ scenes: chooseBackgrounds(probes, settings), warnings: [] }),
  template: (probes, { positions }) => ({
    scenes: scenesOf(probes, () => segmentsOf({ video: "/generated/template", drawn: "template" }, positions)),
    warnings: [],
  }),
  "short-video": withinOneVideo("short"),
  "long-video": withinOneVideo("long"),
  "long-text"(probes, settings, input) {
    const { passagesOf, warnings } = passageSupply(settings, input);
    return { scenes: scenesOf(probes, passagesOf), warnings };
  },
  interleaved(probes, settings, input) {
    const { passagesOf, warnings } = passageSupply(settings, input);
    const mix = (scene: Scene): Scene<Segment> => {
      const coin = seededRandom(settings.seed, "interleaving", scene.probe.name);
      const passages = passagesOf(scene.probe);
      const background = scene.background.map((clip, index) => (coin.next() < 0.5 ? clip : at(passages, index)));
      return { ...scene, background };
    };
    return { scenes: chooseBackgrounds(probes, settings).map((scenes) => scenes.map(mix)), warnings };
  },
};

function scenesOf(probes: Probe[], backgroundOf: (probe: Probe) => Segment[]): Scene<Segment>[][] {
  return probes.map((probe) => [{ probe, background: backgroundOf(probe), items: probe.items }]);
}

function segmentsOf(whole: Pick<ClipRequest, "video" | "drawn">, positions: number): Segment[] {
  return range(positions - 1).map((index) => ({ ...whole, segment: { index, of: positions - 1 } }));
}

function withinOneVideo(length: "short" | "long"): Surround {
  return (probes, { positions, seed }, { videos, backgrounds = [] }) => {
    const pick = <T>(probe: Probe, pool: T[]): T =>
      at(pool, seededRandom(seed, "background video", probe.name).below(pool.length));
    if (backgrounds.length === 0) {
      const pool = range(GENERATED_VIDEOS).map((number) => ({
        video: `/generated/${length}-${number}`,
        drawn: length,
      }));
      const message =
        `The dataset has no background videos, so the ${length}-video context is generated grey haze, which distracts ` +
        "far less than footage. Give real videos with --backgrounds DIR.";
      return {
        scenes: scenesOf(probes, (probe) => segmentsOf(pick(probe, pool), positions)),
        warnings: [{ reason: "GENERATED_BACKGROUNDS", message }],
      };
    }

    const isShort = (name: string): boolean => (videos.get(name)?.duration ?? 0) <= LONGEST_SHORT_SECONDS;
    const suited = backgrounds.filter((name) => isShort(name) === (length === "short"));
    const pool = suited.length > 0 ? suited : backgrounds;
    const backgroundOf = (probe: Probe): Segment[] => {
      // The video that a probe comes from would show the answer at every position.
      const others = pool.filter((name) => videos.get(name)?.digest !== videos.get(probe.clip.video)?.digest);
      if (others.length === 0) {
        const message = `The only ${length} background video is the probe "${probe.clip.video}" itself. Add another.`;
        refuseProblems("PLAN_IMPOSSIBLE", "the background videos", [{ field: "context", message }]);
      }
      return segmentsOf({ video: pick(probe, others) }, positions);
    };
    const message =
      `No background video lasts ${length === "short" ? "up to" : "over"} ${LONGEST_SHORT_SECONDS} s, so the ` +
      `${length}-video context is made of ${length === "short" ? "long" : "short"} ones.`;
    return {
      scenes: scenesOf(probes, backgroundOf),
      warnings: suited.length > 0 ? [] : [{ reason: "BACKGROUND_LENGTHS", message }],
    };
  };
}

/** A probe's passages are a prefix of one shuffle, so a longer context begins with the passages of a shorter one. */
function passageSupply(
  { positions, seed, framesPerClip, tokensPerFrame = 0 }: PositionSettings,
  { passages = [] }: ContextInput,
): { passagesOf(probe: Probe): string[]; warnings: Warning[] } {
  const tokens = framesPerClip * tokensPerFrame;
  const pool =
    passages.length > 0
      ? cutPassages(passages, tokens)
      : range(GENERATED_PASSAGES).map((number) => generatePassage(seed, number, tokens));
  const warnings: Warning[] = [];
  if (passages.length === 0) {
    const message =
      "The dataset has no passages, so the context's text is generated filler, which distracts less than real " +
      "prose. Give some with --passages FILE.";
    warnings.push({ reason: "GENERATED_PASSAGES", message });
  } else if (pool.length < positions - 1) {
    const message =
      `The passages fill no more than ${counted(pool.length, "segment")} of ${counted(tokens, "token")}, and the ` +
      `context has ${positions - 1}, so text is repeated.`;
    warnings.push({ reason: "REPEATED_PASSAGES", message });
  }
  return {
    warnings,
    passagesOf({ name }) {
      const drawn = drawSome(pool, positions - 1, seededRandom(seed, "passages", name));
      return range(positions - 1).map((index) => at(drawn, index % drawn.length));
    },
  };
}
