import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Protocol, Serving, Settings } from "../../protos/types.ts";
import { PROTOCOL_NAMES, VIEWS } from "../../views/protocols/index.ts";
import { type Control, objectIn, readControls, type Values, valuesFor } from "../parts/control.ts";
import { Controls, Select } from "../parts/forms.tsx";
import { PRICE, PROTOCOL, SERVER, SERVER_RARE, settingsControls } from "./controls.ts";

const PROTOCOLS = PROTOCOL_NAMES.map((name): [Protocol, string] => [
  name,
  `${name.charAt(0).toUpperCase()}${name.slice(1)}: ${VIEWS[name].question}`,
]);
const MORE: Control = {
  field: "more",
  label: "Other settings, as JSON",
  takes: "lines",
  hint: "Any field of `Settings` in openapi.json.",
};

/** The children go beside the protocol. */
export function SettingsFields({
  initial,
  prefix = "",
  children,
}: {
  initial: Values;
  prefix?: string;
  children?: ComponentChildren;
}): VNode {
  const [protocol, setProtocol] = useState(initial.protocol ?? PROTOCOL_NAMES[0]);
  const { usual, rare } = settingsControls(protocol);
  return (
    <>
      <div class="fields">
        {children}
        <Select
          label="Protocol"
          name={`${prefix}protocol`}
          value={protocol}
          options={PROTOCOLS}
          onChange={setProtocol}
        />
      </div>
      <Controls of={usual} initial={initial} prefix={prefix} short />
      <details>
        <summary>More settings</summary>
        <Controls of={rare} initial={initial} prefix={prefix} />
        <Controls of={[MORE]} initial={initial} prefix={prefix} />
      </details>
    </>
  );
}

function allControls(protocol: string | undefined): Control[] {
  return [PROTOCOL, ...Object.values(settingsControls(protocol)).flat()];
}

export function readSettings(values: Values): Settings {
  return {
    ...objectIn(values.more ?? "{}", "The other settings"),
    ...readControls(allControls(values.protocol), values),
  };
}

export function settingsValues(settings: Settings = {}): Values {
  const controls = allControls(settings.protocol);
  const others = Object.entries(settings).filter(
    ([name]) => !controls.some(({ field }) => field.split(".")[0] === name),
  );
  return {
    ...valuesFor(controls, settings),
    more: others.length > 0 ? JSON.stringify(Object.fromEntries(others)) : undefined,
  };
}

const SERVING = [...SERVER, ...PRICE, ...SERVER_RARE];

export function ServingFields({ serving }: { serving?: Serving }): VNode {
  const initial = valuesFor(SERVING, serving);
  return (
    <>
      <Controls of={SERVER} initial={initial} />
      <Controls of={PRICE} initial={initial} short />
      <details>
        <summary>More about the server</summary>
        <Controls of={SERVER_RARE} initial={initial} />
      </details>
    </>
  );
}

/** What has no control stays as it was. */
export function readServing(values: Values, before?: Serving): Partial<Serving> {
  const kept = Object.entries(before ?? {}).filter(
    ([name]) => !SERVING.some(({ field }) => field.split(".")[0] === name),
  );
  return { ...Object.fromEntries(kept), ...readControls(SERVING, values) };
}
