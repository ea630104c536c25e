import { FramegaugeError } from "./errors.ts";

/** Accepts any text, such as `org/model:tag`, that is safe in a URL, a log line and a metric's label. */
export function checkName(kind: string, name: string): string {
  if (/^\P{Cc}{1,200}$/u.test(name) && name === name.trim() && !/^\.\.?$/.test(name)) return name;
  const rule = 'has 1 to 200 characters, no control characters, no space at either end, and is not "." or ".."';
  throw new FramegaugeError("invalid", "NAME_INVALID", `The name of a ${kind} ${rule}.`);
}

/** A team's name is the prefix of its blob keys, so it must name one folder even on a case-insensitive disk. */
export function checkTeamName(name: string): string {
  if (/^[a-z0-9][a-z0-9_-]{0,62}$/.test(name)) return name;
  const rule = 'has 1 to 63 lower-case letters, digits, "-" and "_", and starts with a letter or a digit';
  throw new FramegaugeError("invalid", "NAME_INVALID", `The name of a team ${rule}.`);
}

/** The names that `run` makes up without --checkpoint. */
export function isUnnamedCheckpoint(name: string): boolean {
  return /^run-[0-9a-f]{8}-[0-9a-f]{8}$/.test(name);
}
