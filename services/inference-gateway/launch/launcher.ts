/** One launch. Its fields are the values for a definition's placeholders. */
export type Order = {
  /** Generated for this launch, and recorded before it starts. A launcher needs only this name to find it again. */
  name: string;
  path: string;
  slot: string;
};

export type Status = { state: "running"; endpoint: string } | { state: "pending" | "ended"; detail?: string };

/** One way to get weights served. Each method keeps a deadline of its own, and throws when it cannot tell. */
export interface Launcher {
  /** Its servers end with this process, so no other gateway can adopt one. */
  isLocal?: boolean;
  start(order: Order): Promise<void>;
  /** A launch that never began counts as ended. */
  status(order: Order): Promise<Status>;
  /** The last lines that the server wrote. */
  log?(order: Order): Promise<string>;
  /** May be repeated, and may return before the server has ended. */
  stop(order: Order): Promise<void>;
}

/** In one pass, so that a placeholder within a path stays as it is. */
export function fill(template: string, values: Record<string, string>): string {
  return template.replace(/\{(name|path|slot|port)\}/g, (placeholder, key: string) => values[key] ?? placeholder);
}
