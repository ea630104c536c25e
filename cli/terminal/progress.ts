import { clock, Pace } from "../../core/base/pace.ts";
import { WAITING_FOR_REPLIES } from "../../core/base/wording.ts";
import type { Evaluation } from "../../protos/types.ts";
import { StatusLine, type StatusStream } from "./status-line.ts";

const BAR_WIDTH = 24;

/** An evaluation's progress, with an ETA. */
export class ProgressBar {
  readonly #line: StatusLine;
  readonly #now: () => number;
  readonly #pace = new Pace();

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
    const rate = this.#pace.trialsPerSecond(trialsDone, this.#now());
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
}
