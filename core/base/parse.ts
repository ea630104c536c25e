import type * as z from "zod";
import type { Problem } from "../../protos/types.ts";
import { refuseProblems } from "./errors.ts";

export function parseOrRefuse<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  reason: string,
  subject: string,
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  const problems = (parsed.error?.issues ?? []).map(
    ({ path, message }): Problem => (path.length > 0 ? { field: path.join("."), message } : { message }),
  );
  refuseProblems(reason, subject, problems);
  return parsed.data as z.output<Schema>;
}
