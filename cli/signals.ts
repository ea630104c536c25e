import { setMaxListeners } from "node:events";

export class Interrupted extends Error {
  readonly signal: "SIGINT" | "SIGTERM";

  constructor(signal: "SIGINT" | "SIGTERM") {
    super(`Stopped by ${signal}.`);
    this.signal = signal;
  }
}

/** Aborts, with an Interrupted, at the first SIGINT or SIGTERM. A second one ends the process at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const interrupt = (signal: "SIGINT" | "SIGTERM"): void => {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    controller.abort(new Interrupted(signal));
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  return controller.signal;
}
