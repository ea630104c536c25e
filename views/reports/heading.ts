// The heading of a report, in the terminal and on a page.

import { counted, labelOf } from "../../core/base/wording.ts";
import { METRIC_NAMES } from "../../core/scoring/open-ended/metrics.ts";
import type { Delivery, Report } from "../../protos/types.ts";
import { viewOf } from "../protocols/index.ts";

export function titleOf(report: Report): string {
  return report.provenance.calibration ? "Calibration" : viewOf(report).title(report);
}

const DELIVERIES: Record<Delivery, string> = {
  images: "sent as images",
  "frame-lists": "sent as frame lists",
  mp4: "sent as one MP4",
};

/** What the metrics are based on. */
export function basisOf(report: Report): string {
  const { provenance, items } = report;
  const { delivery, timestamps, captioner, judge, metric } = provenance.settings ?? {};
  const form = delivery && `${DELIVERIES[delivery]}${timestamps ? " with timestamps" : ""}`;
  const sent = captioner ? `captions by ${labelOf(captioner)}` : form;
  const shown = provenance.settings?.blind ? "without any video" : sent;
  const scoring = metric && `scored by ${judge ? labelOf(judge) : METRIC_NAMES[metric]}`;
  return [provenance.dataset, counted(items, "item"), ...viewOf(report).basis(report), shown, scoring]
    .filter((fact) => fact !== undefined)
    .join(" · ");
}

/** What a reader must know before any metric, if the report is incomplete. */
export function gapOf({ complete, stoppedEarly, itemsLeftOut }: Report): string | undefined {
  if (complete && !stoppedEarly) return undefined;
  const state = stoppedEarly ? "Stopped early" : "Incomplete";
  return itemsLeftOut === 0 ? `${state}.` : `${state}: ${counted(itemsLeftOut, "item is", "items are")} left out.`;
}
