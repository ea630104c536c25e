import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ROLES } from "../../protos/routes.ts";
import type { Key } from "../../protos/types.ts";
import { Section, Table } from "../../views/html/parts.tsx";
import { call, listAll, openSession, type RequestOf } from "../api.ts";
import { storedKey, storeKey } from "../key-store.ts";
import { useLoad } from "../loading.ts";
import { type Control, readControls, type Values } from "../parts/control.ts";
import { FormButton } from "../parts/dialog-button.tsx";
import { Controls } from "../parts/forms.tsx";
import { Badge, Time } from "../parts/labels.tsx";
import { Loaded } from "../parts/states.tsx";
import { useDenial } from "../roles.ts";

export function Keys(): VNode {
  const denial = useDenial("listKeys");
  const keys = useLoad(async (options) => (denial ? [] : listAll("listKeys", {}, (page) => page.keys, options)), []);
  const [made, setMade] = useState<Key>();
  // A server's first key ends its keyless access, so that key must be able to make the others.
  const isFirst = storedKey() === undefined;
  const controls: Control[] = [
    { field: "name", label: "Name", takes: "text", hint: "Who or what uses it." },
    { field: "role", label: "Role", takes: isFirst ? ["admin"] : ROLES, required: true },
  ];

  async function create(values: Values): Promise<void> {
    const key = await call("createKey", readControls<RequestOf<"createKey">>(controls, values));
    if (isFirst && key.secret) {
      storeKey(key.secret, false);
      openSession({ key: key.secret });
    }
    setMade(key);
    keys.reload();
  }
  const cellsOf = ({ id, name, role, createTime, revokeTime }: Key): (VNode | string)[] => [
    <>
      {name} <small class="muted">{id}</small>
    </>,
    role,
    <Time at={createTime} />,
    revokeTime ? (
      <Badge tone="plain">revoked</Badge>
    ) : (
      <FormButton
        label="Revoke"
        title={`Revoke ${name ?? id}?`}
        class="small danger"
        needs="revokeKey"
        submit="Revoke for good"
        onSubmit={() => call("revokeKey", { id }).then(keys.reload)}
      >
        <p>Whoever uses this key is shut out at once, even if that is you.</p>
      </FormButton>
    ),
  ];
  return (
    <Section title="API keys" caption={denial}>
      <div class="actions">
        <FormButton label="Make a key" needs="createKey" submit="Make it" onSubmit={create}>
          {isFirst && <p class="notice">With its first key, this server needs a key from everyone.</p>}
          <Controls of={controls} />
        </FormButton>
      </div>
      {made && (
        <p class="notice" role="status">
          Copy this secret now. It is not shown again: <code class="secret">{made.secret}</code>
        </p>
      )}
      <Loaded load={keys}>
        {(all) =>
          all.length > 0 && (
            <Table
              title="Keys"
              class="list"
              columns={["Key", "Role", "Made", "Action"]}
              rows={all.map((key) => ({ key: key.id, cells: cellsOf(key) }))}
            />
          )
        }
      </Loaded>
    </Section>
  );
}
