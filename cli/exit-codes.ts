import { constants } from "node:os";
import { CommanderError } from "commander";
import { FramegaugeError } from "../core/base/errors.ts";
import { Interrupted } from "./signals.ts";

export const EXIT = { done: 0, error: 1, badInput: 2, failedTrials: 3, gateFailed: 10, gateInconclusive: 11 } as const;

export const GATE_EXITS = { pass: EXIT.done, fail: EXIT.gateFailed, inconclusive: EXIT.gateInconclusive };

export function exitCodeOf(error: unknown): number {
  if (error instanceof Interrupted) return 128 + constants.signals[error.signal];
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  const isUsers = error instanceof FramegaugeError && !["unavailable", "too-many", "internal"].includes(error.code);
  return isUsers ? EXIT.badInput : EXIT.error;
}
