import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ProbeBuild, ProbeDecision } from "../../protos/types.ts";
import { Section } from "../../views/html/parts.tsx";
import { call, fetchFile } from "../api.ts";
import { save } from "../downloads.ts";
import { useAction } from "../loading.ts";
import { go, href } from "../location.ts";
import { ActionButton } from "../parts/forms.tsx";
import { whole } from "../parts/labels.tsx";
import { Failure } from "../parts/states.tsx";
import type { ReviewQueue } from "./review-queue.ts";

export function Finish({ build: { id, name }, queue }: { build: ProbeBuild; queue: ReviewQueue }): VNode {
  const [reviewedOnly, setReviewedOnly] = useState(false);
  const action = useAction();
  const count = (decision: ProbeDecision): string =>
    whole(queue.candidates.filter((one) => one.decision === decision).length);
  const caption =
    `${count("accept")} accepted, ${count("edit")} edited and ${count("reject")} rejected. Rejected questions are left out. ` +
    `Those not reviewed (${count("pending")}) stay marked as model-labelled.`;
  async function register(): Promise<void> {
    await queue.flush();
    go(href(["datasets", (await call("createProbeDataset", { id, reviewedOnly })).id]));
  }
  async function download(): Promise<void> {
    await queue.flush();
    save(await fetchFile("exportProbeDataset", { id, reviewedOnly }), `${name} ${id}`, "jsonl");
  }
  return (
    <Section title="The dataset" caption={caption}>
      <label class="check">
        <input
          type="checkbox"
          checked={reviewedOnly}
          onChange={({ currentTarget }) => setReviewedOnly(currentTarget.checked)}
        />{" "}
        Leave out those not reviewed
      </label>
      <Failure error={action.error} />
      <p class="actions spaced">
        <ActionButton
          action={action}
          needs="createProbeDataset"
          class="primary"
          label="Register the dataset"
          work={register}
        />
        <ActionButton action={action} label="↓ JSONL" work={download} />
      </p>
    </Section>
  );
}
