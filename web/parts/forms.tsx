import type { ComponentChildren, VNode } from "preact";
import { FramegaugeError, messageOf } from "../../core/base/errors.ts";
import type { Action } from "../loading.ts";
import { Failure, WithCode } from "./states.tsx";

/** Trimmed values by field name. Empty and unticked fields are absent. */
export type Values = Record<string, string | undefined>;

function valuesOf(form: HTMLFormElement): Values {
  const entries = [...new FormData(form)].map(([name, value]) => [name, String(value).trim() || undefined]);
  return Object.fromEntries(entries);
}

export function numberIn(text: string | undefined): number | undefined {
  return text === undefined ? undefined : Number(text);
}

export function listIn(text: string | undefined): string[] | undefined {
  return text?.split(/[\s,]+/).filter(Boolean);
}

export function objectIn(json: string, subject: string): object {
  try {
    const value = JSON.parse(json);
    if (value?.constructor !== Object) throw new Error("it must open with {");
    return value;
  } catch (error) {
    throw new FramegaugeError("invalid", "JSON_INVALID", `${subject} must be a JSON object: ${messageOf(error)}`);
  }
}

interface FormProps {
  action: Action;
  submit: string;
  disabled?: boolean;
  onSubmit(values: Values): Promise<unknown>;
  onChange?(values: Values): void;
  children: ComponentChildren;
}

export function Form({ action, submit, disabled, onSubmit, onChange, children }: FormProps): VNode {
  return (
    <form
      onInput={({ currentTarget }) => onChange?.(valuesOf(currentTarget))}
      onSubmit={(event) => {
        event.preventDefault();
        const values = valuesOf(event.currentTarget);
        action.run(() => onSubmit(values));
      }}
    >
      {children}
      <Failure error={action.error} />
      <button type="submit" class="primary" disabled={disabled} aria-busy={action.busy}>
        {action.busy ? `${submit}…` : submit}
      </button>
    </form>
  );
}

export function Field({ label, hint, children }: { label: string; hint?: string; children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && (
        <small class="muted">
          <WithCode text={hint} />
        </small>
      )}
    </label>
  );
}

export type Option = string | [value: string, label: string];

interface SelectProps {
  label: string;
  name?: string;
  options: Option[];
  value: string | undefined;
  required?: boolean;
  onChange?(value: string): void;
}

export function Select({ label, name, options, value = "", required, onChange }: SelectProps): VNode {
  const pairs = options.map((option): [string, string] => (typeof option === "string" ? [option, option] : option));
  // A value from a link is shown even if it is not one of the options.
  if (value && !pairs.some(([own]) => own === value)) pairs.push([value, value]);
  return (
    <Field label={label}>
      <select name={name} required={required} onInput={({ currentTarget }) => onChange?.(currentTarget.value)}>
        {pairs.map(([own, text]) => (
          <option key={own} value={own} selected={own === value}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}

/** The page shows the action's error, once for all its buttons. */
export function ActionButton({
  action,
  label,
  work,
}: {
  action: Action;
  label: string;
  work(): Promise<unknown>;
}): VNode {
  return (
    <button type="button" aria-busy={action.busy} onClick={() => action.run(work)}>
      {label}
    </button>
  );
}
