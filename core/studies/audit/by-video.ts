// Audits use the video as the sampling unit, since its spans and their questions are correlated.
import type { Grid, GridRow } from "../../protocols/budget/table.ts";

export function videoOf({ clip }: { clip: string }): string {
  return clip.replace(/#t=[\d.e+-]*,[\d.e+-]*$/, "");
}

/** For the statistics that group by clip. */
export function byVideo(rows: GridRow[]): GridRow[] {
  return rows.map((row) => ({ ...row, clip: videoOf(row) }));
}

export function countVideos(rows: { clip: string }[]): number {
  return new Set(rows.map(videoOf)).size;
}

export function namesOf({ conditions }: Pick<Grid, "conditions">): string[] {
  return conditions.map(({ name }) => name);
}

/** The share of false alarms that each audit allows. */
export const ALPHA = 0.05;
