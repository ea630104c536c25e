import { WAITING_FOR_REPLIES } from "../../core/wording.ts";
import type { Evaluation } from "../../protos/types.ts";
import { StatusLine, type StatusStream } from "./status-line.ts";

const BAR_WIDTH = 24;
/** The rate is taken over this window, so that a burst of stored replies does not flatter the ETA for long. */
const RATE_WINDOW_MS = 60_000;
const SHORTEST_RATE_MS = 1000;

/** An evaluation's progress, with an ETA. */
export class ProgressBar {
  readonly #line: StatusLine;
  readonly #now: () => number;
  #samples: { time: number; done: number }[] = [];

  constructor(stream: StatusStream, now: () => number = () => performance.now()) {
    this.#line = new StatusLine(stream, now);
    this.#now = now;
  }

  update(evaluation: Evaluation): void {
    this.#line.show(this.#describe(evaluation), evaluation.reportReady);
  }

  end(): void {
    this.#line.end();
  }

  #describe({ trials, trialsDone, outcomes, waitingFor }: Evaluation): string {
    const filled = Math.floor((BAR_WIDTH * trialsDone) / trials);
    const rate = this.#trialsPerSecond(trialsDone);
    const isHeldUp = waitingFor !== undefined && (waitingFor !== WAITING_FOR_REPLIES || !rate);
    return [
      `${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${trialsDone}/${trials}`,
      outcomes.failed > 0 && `${outcomes.failed} failed`,
      rate && `${rate.toFixed(rate < 10 ? 2 : 0)}/s`,
      rate && waitingFor && `ETA ${clock((trials - trialsDone) / rate)}`,
      isHeldUp && `waiting for ${waitingFor}`,
    ]
      .filter(Boolean)
      .join("  ");
  }

  #trialsPerSecond(done: number): number | undefined {
    const time = this.#now();
    // The time before the first answer went on decoding and on stored replies, and says little of the model.
    if (done > 0) this.#samples.push({ time, done });
    while (this.#samples.length > 2 && time - (this.#samples[1]?.time ?? time) > RATE_WINDOW_MS) this.#samples.shift();
    const [first] = this.#samples;
    if (!first || time - first.time < SHORTEST_RATE_MS) return undefined;
    return ((done - first.done) * 1000) / (time - first.time) || undefined;
  }
}

function clock(seconds: number): string {
  const whole = Math.ceil(seconds);
  const two = (value: number): string => String(Math.floor(value)).padStart(2, "0");
  return `${Math.floor(whole / 3600)}:${two((whole / 60) % 60)}:${two(whole % 60)}`;
}
