import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { ApiMethod } from "../../protos/routes.ts";
import type { Action } from "../loading.ts";
import { useDenial } from "../roles.ts";
import type { Control, Values } from "./control.ts";
import { Failure, WithCode } from "./states.tsx";

function valuesOf(form: HTMLFormElement): Values {
  const entries = [...new FormData(form)].map(([name, value]) => [name, String(value).trim() || undefined]);
  return Object.fromEntries(entries);
}

export function numberIn(text: string | undefined): number | undefined {
  return text === undefined ? undefined : Number(text);
}

interface FormProps {
  action: Action;
  submit: string;
  /** The call that it makes, where not every role may. */
  needs?: ApiMethod;
  disabled?: boolean;
  onSubmit(values: Values): Promise<unknown>;
  onChange?(values: Values): void;
  children: ComponentChildren;
}

export function Form({ action, submit, needs, disabled, onSubmit, onChange, children }: FormProps): VNode {
  const denial = useDenial(needs);
  return (
    <form
      // A choice may bring other fields, which are read once they are drawn.
      onInput={({ currentTarget: form }) => onChange && requestAnimationFrame(() => onChange(valuesOf(form)))}
      onSubmit={(event) => {
        event.preventDefault();
        const values = valuesOf(event.currentTarget);
        action.run(() => onSubmit(values));
      }}
    >
      {children}
      <Failure error={action.error} />
      <button type="submit" class="primary" disabled={disabled || Boolean(denial)} aria-busy={action.busy}>
        {action.busy ? `${submit}…` : submit}
      </button>
      {denial && <small class="muted denial">{denial}</small>}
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

export function Controls({
  of,
  initial = {},
  prefix = "",
  short,
}: {
  of: Control[];
  initial?: Values;
  prefix?: string;
  short?: boolean;
}): VNode {
  return (
    <div class={short ? "fields short" : "fields"}>
      {of.map((control) => (
        <Input key={control.field} control={control} name={prefix + control.field} initial={initial[control.field]} />
      ))}
    </div>
  );
}

function Input({ control, name, initial }: { control: Control; name: string; initial: string | undefined }): VNode {
  const { label, takes, hint, placeholder, required } = control;
  const [chosen, setChosen] = useState(initial);
  if (typeof takes !== "string") {
    const options: Option[] = [["", required ? "Choose one" : "Default"], ...takes];
    return (
      <Select label={label} name={name} options={options} value={chosen} required={required} onChange={setChosen} />
    );
  }
  if (takes === "nothing") {
    return (
      <label class="check">
        <input name={name} type="checkbox" defaultChecked={initial !== undefined} /> {label}
        {hint && <small class="muted">{hint}</small>}
      </label>
    );
  }
  const common = { name, placeholder, required, defaultValue: initial };
  return (
    <Field label={label} hint={hint}>
      {takes === "count" || takes === "number" ? (
        <input type="number" step={takes === "count" ? 1 : "any"} {...common} />
      ) : takes === "lines" || takes === "pairs" || takes === "json" ? (
        <textarea rows={2} {...common} />
      ) : (
        <input autocomplete="off" {...common} />
      )}
    </Field>
  );
}

interface ButtonProps {
  label: string;
  needs?: ApiMethod;
  /** Why it cannot be used now, whatever the role. */
  whyNot?: string | false;
  class?: string;
  busy?: boolean;
  onClick(): void;
}

/** One that may not be used stays in view, and says why. */
export function Button({ label, needs, whyNot, class: kind, busy, onClick }: ButtonProps): VNode {
  const reason = useDenial(needs) ?? (whyNot || undefined);
  return (
    <button
      type="button"
      class={kind}
      title={reason}
      aria-disabled={Boolean(reason)}
      aria-busy={busy}
      onClick={() => !reason && onClick()}
    >
      {label}
    </button>
  );
}

/** The page shows the action's error, once for all its buttons. */
export function ActionButton({
  action,
  work,
  ...button
}: Omit<ButtonProps, "onClick"> & { action: Action; work(): Promise<unknown> }): VNode {
  return <Button {...button} busy={action.busy} onClick={() => action.run(work)} />;
}

export function LinkButton({ to, ...button }: Omit<ButtonProps, "onClick"> & { to: string }): VNode {
  if (useDenial(button.needs)) return <Button {...button} onClick={() => undefined} />;
  return (
    <a class={`button ${button.class ?? ""}`} href={to}>
      {button.label}
    </a>
  );
}
