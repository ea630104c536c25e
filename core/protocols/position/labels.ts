// The text that may be added to a context. Stored replies are found by it, so it must not change.

export function segmentLabel(position: number): string {
  return `Segment ${position}:`;
}

export function pointerTo(position: number): string {
  return `\nThe question is about segment ${position}.\n`;
}
