// Small components for tables.

import type { VNode } from "preact";
import type { Evaluation, GateVerdict } from "../../protos/types.ts";
import { inAppWords } from "../advice.ts";
import { href, type Query } from "../location.ts";

export type Tone = "good" | "bad" | "unsure" | "busy" | "plain";

const SIGNS: Record<Tone, string> = { good: "✓", bad: "✕", unsure: "?", busy: "●", plain: "–" };
const VERDICT_TONES: Record<GateVerdict, Tone> = { pass: "good", fail: "bad", inconclusive: "unsure" };

export function Badge({ tone, children }: { tone: Tone; children: string }): VNode {
  return (
    <span class={`badge ${tone}`} data-sign={SIGNS[tone]}>
      {children}
    </span>
  );
}

export function VerdictBadge({ verdict, absent = "no verdict" }: { verdict?: GateVerdict; absent?: string }): VNode {
  return <Badge tone={verdict ? VERDICT_TONES[verdict] : "plain"}>{verdict ?? absent}</Badge>;
}

export function StateBadge({
  state,
  paused,
  outcomes,
  trialsDone,
}: Pick<Evaluation, "state"> & Partial<Evaluation>): VNode {
  if (state === "completed" && outcomes?.failed) {
    return outcomes.failed === trialsDone ? (
      <Badge tone="bad">all trials failed</Badge>
    ) : (
      <Badge tone="unsure">incomplete</Badge>
    );
  }
  if (paused) return <Badge tone="unsure">paused</Badge>;
  const tones = { running: "busy", completed: "good", failed: "bad", cancelled: "plain" } as const;
  return <Badge tone={tones[state]}>{state}</Badge>;
}

/** Tells apart what has the same name. */
export function shortId(id: string): string {
  return id.slice(0, id.indexOf("-") + 7);
}

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function Time({ at }: { at: string | undefined }): VNode | null {
  return at ? <time dateTime={at}>{TIME.format(new Date(at))}</time> : null;
}

export function whole(count: number): string {
  return count.toLocaleString("en-US");
}

/** Links to the next page of a list, and back to its first. */
export function Pager({ path, query, next }: { path: string[]; query: Query; next: string | undefined }): VNode | null {
  if (!next && !query.page) return null;
  return (
    <nav class="actions pager" aria-label="Pages">
      {query.page && <a href={href(path, { ...query, page: undefined })}>← First page</a>}
      {next && <a href={href(path, { ...query, page: next })}>Next page →</a>}
    </nav>
  );
}

export function GateSummary({ verdict, summary }: { verdict: string; summary: string }): VNode {
  return (
    <section class={`summary ${verdict}`}>
      <h2>{verdict}</h2>
      <p>{inAppWords(summary)}</p>
    </section>
  );
}

export function CalibrationTag(): VNode {
  return (
    <>
      {" "}
      <span class="calibration">calibration, not a real model</span>
    </>
  );
}
