import { readFileSync } from "node:fs";

export interface ProcessIdentity {
  pid: number;
  group: number;
  /** The boot and the tick at which the process began. They distinguish it from a later process with the same pid. */
  birth: string;
}

/** Undefined when the process has ended, or the system has no /proc. */
export function describeProcess(pid: number): ProcessIdentity | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The program's name comes before these fields, and may contain any character.
    const [state, , group, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return state === "Z" ? undefined : { pid, group: Number(group), birth: `${bootId()} ${rest[16]}` };
  } catch {
    return undefined;
  }
}

export function stillRuns({ pid, group, birth }: ProcessIdentity): boolean {
  const now = describeProcess(pid);
  return now?.birth === birth && now.group === group;
}

function bootId(): string {
  return readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
}
