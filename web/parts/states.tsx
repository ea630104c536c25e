// What a page shows while it has nothing else: loading, empty, failed.

import type { ComponentChildren, VNode } from "preact";
import { describeProblem, type ErrorCode, FramegaugeError, messageOf } from "../../core/base/errors.ts";
import { CALIBRATION_NOTICE, counted } from "../../core/base/wording.ts";
import type { Warning } from "../../protos/types.ts";
import { inAppWords } from "../advice.ts";
import type { Load } from "../loading.ts";

const PROBLEMS_SHOWN = 200;
const REMEDIES: Partial<Record<ErrorCode, string>> = {
  "not-found": "Check the link. What belongs to another team needs that team's key.",
  forbidden: "Ask your team's admin for a key that may do this.",
  internal: "The server's log has the cause.",
};

/** Our own sentences mark a command with backticks. */
export function WithCode({ text }: { text: string }): VNode {
  return <>{text.split("`").map((piece, index) => (index % 2 ? <code>{piece}</code> : piece))}</>;
}

export function Loaded<T>({ load, children }: { load: Load<T>; children(value: T): ComponentChildren }): VNode {
  const { value, error, reload } = load;
  return (
    <>
      <Failure error={error} retry={reload} />
      {value !== undefined && children(value)}
      {value === undefined && !error && (
        <p class="loading muted" role="status">
          Loading…
        </p>
      )}
    </>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?(): void }): VNode | null {
  if (!error) return null;
  const { code, reason, problems = [] } = error instanceof FramegaugeError ? error : ({} as Partial<FramegaugeError>);
  const message = inAppWords(messageOf(error));
  return (
    <div class="notice failure" role="alert">
      <strong>{reason === "SERVER_UNREACHABLE" ? <WithCode text={message} /> : message}</strong>{" "}
      {reason !== "NOT_LOCAL" && code && REMEDIES[code]}
      {problems.length > 0 && (
        <ul>
          {problems.slice(0, PROBLEMS_SHOWN).map((problem) => (
            <li>{inAppWords(describeProblem(problem))}</li>
          ))}
          {problems.length > PROBLEMS_SHOWN && <li>and {counted(problems.length - PROBLEMS_SHOWN, "more", "more")}</li>}
        </ul>
      )}
      {retry && code !== "invalid" && (
        <button type="button" class="small" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p class="muted">{children}</p>
    </div>
  );
}

export function Warnings({ warnings, title = "Warnings" }: { warnings: Warning[]; title?: string }): VNode | null {
  if (warnings.length === 0) return null;
  return (
    <div class="notice">
      <strong>{title}</strong>
      <ul>
        {warnings.map(({ message }) => (
          <li>{inAppWords(message)}</li>
        ))}
      </ul>
    </div>
  );
}

export function CalibrationNotice(): VNode {
  return (
    <p class="notice">
      <strong>{CALIBRATION_NOTICE}</strong>
    </p>
  );
}
