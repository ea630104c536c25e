import type { VNode } from "preact";
import type { Webhook, WebhookAttempt, WebhookDelivery } from "../../protos/types.ts";
import { Section, Table } from "../../views/html/parts.tsx";
import { call, listAll, type RequestOf } from "../api.ts";
import { pollingMs, useLoad } from "../loading.ts";
import { type Control, readControls, type Values } from "../parts/control.ts";
import { DialogButton, FormButton } from "../parts/dialog-button.tsx";
import { Controls } from "../parts/forms.tsx";
import { Badge, Time } from "../parts/labels.tsx";
import { Loaded } from "../parts/states.tsx";

const CONTROLS: Control[] = [
  { field: "url", label: "URL", takes: "text", placeholder: "https://ci.example.com/framegauge" },
  { field: "urlEnv", label: "URL variable", takes: "text", hint: "In its place, for a URL that holds a password." },
  {
    field: "secretEnv",
    label: "Secret variable",
    takes: "text",
    required: true,
    hint: "The variable on this server that holds the signing secret.",
  },
  { field: "events", label: "Events", takes: "texts", placeholder: "evaluation.ended, verdict.decided" },
  { field: "model", label: "Only this model", takes: "text" },
];
const TONES = { pending: "busy", delivered: "good", failed: "bad", cancelled: "plain" } as const;

export function Webhooks(): VNode {
  const list = useLoad((options) => listAll("listWebhooks", {}, (page) => page.webhooks, options), []);
  const create = (values: Values): Promise<void> =>
    call("createWebhook", readControls<RequestOf<"createWebhook">>(CONTROLS, values)).then(list.reload);
  const cellsOf = ({ id, url, urlEnv, events, model }: Webhook): (VNode | string)[] => [
    url ?? `The URL in ${urlEnv}`,
    `${events.join(", ")}${model ? ` of ${model}` : ""}`,
    <div class="actions">
      <DialogButton label="Test" class="small" needs="testWebhook">
        {() => <TestResult id={id} />}
      </DialogButton>
      <DialogButton label="Deliveries" class="small" needs="listWebhookDeliveries">
        {() => <Deliveries id={id} />}
      </DialogButton>
      <FormButton
        label="Remove"
        title="Remove this webhook?"
        class="small danger"
        needs="deleteWebhook"
        submit="Remove it"
        onSubmit={() => call("deleteWebhook", { id }).then(list.reload)}
      >
        <p>Messages that it has not been sent yet are cancelled.</p>
      </FormButton>
    </div>,
  ];
  return (
    <Section title="Webhooks" caption="Each gets a signed message when an evaluation ends or a verdict is decided.">
      <div class="actions">
        <FormButton label="Add a webhook" needs="createWebhook" submit="Add" onSubmit={create}>
          <Controls of={CONTROLS} />
        </FormButton>
      </div>
      <Loaded load={list}>
        {(all) =>
          all.length > 0 && (
            <Table
              title="Webhooks"
              class="list"
              columns={["Receiver", "Events", "Actions"]}
              rows={all.map((one) => ({ key: one.id, cells: cellsOf(one) }))}
            />
          )
        }
      </Loaded>
    </Section>
  );
}

function describeAttempt({ failure, status, latencySeconds }: WebhookAttempt): string {
  return failure ? `It failed: ${failure}.` : `The receiver answered HTTP ${status} in ${latencySeconds} s.`;
}

function TestResult({ id }: { id: string }): VNode {
  return (
    <Loaded load={useLoad((options) => call("testWebhook", { id }, options), [id])}>
      {(attempt) => <p role="status">{describeAttempt(attempt)}</p>}
    </Loaded>
  );
}

function Deliveries({ id }: { id: string }): VNode {
  const load = useLoad(
    (options) => call("listWebhookDeliveries", { id }, options),
    [id],
    () => pollingMs(true),
  );
  const cellsOf = ({ event, model, checkpoint, state, attempts, createTime }: WebhookDelivery): (VNode | string)[] => [
    <>
      {model} @ {checkpoint}
      <small class="muted">
        {event} · <Time at={createTime} />
      </small>
    </>,
    <Badge tone={TONES[state]}>{state}</Badge>,
    attempts
      .slice(-1)
      .map((last) => `Attempt ${attempts.length}. ${describeAttempt(last)}`)
      .join(),
  ];
  return (
    <Loaded load={load}>
      {({ deliveries }) =>
        deliveries.length > 0 ? (
          <Table
            title="Deliveries"
            class="list"
            columns={["Latest messages", "State", "Last attempt"]}
            rows={deliveries.map((one) => ({ cells: cellsOf(one) }))}
          />
        ) : (
          <p class="muted">It has been sent nothing yet.</p>
        )
      }
    </Loaded>
  );
}
