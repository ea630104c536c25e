import type { VNode } from "preact";
import type { Outcome, Trial } from "../../protos/types.ts";
import { call } from "../api.ts";
import { type Load, useLoad } from "../loading.ts";
import { Empty } from "../parts/states.tsx";

/** Null where the trial has no outcome. It is read again when the `known` outcome changes. */
export function useTrial(id: string, item: string, condition: string, known?: Outcome): Load<Trial | null> {
  return useLoad(
    async (options) => {
      const [listed] = (await call("listTrials", { id, item, condition }, options)).trials;
      return listed ? call("getTrial", { id, trial: listed.id }, options) : null;
    },
    [id, item, condition, known],
  );
}

export function NoTrial(): VNode {
  return (
    <Empty title="This trial has no outcome">It has not been answered yet, or the evaluation stopped first.</Empty>
  );
}

export function describeTrial(item: string, condition: string): string {
  if (condition === "alone") return `${item}, alone`;
  return /^\d+$/.test(condition) ? `${item}, at position ${condition}` : `${item}, with ${condition}`;
}
