import { vi } from "vitest";

/** Waits until the condition holds. The deadline only ends a hung test. */
export function until(condition) {
  return vi.waitUntil(condition, { timeout: 120_000, interval: 20 });
}
