import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../core/base/wording.ts";
import type { Collection } from "../../protos/types.ts";
import { Section } from "../../views/html/parts.tsx";
import { call } from "../api.ts";
import { useAction } from "../loading.ts";
import { ActionButton } from "../parts/forms.tsx";
import { Page } from "../parts/page.tsx";
import { Failure } from "../parts/states.tsx";
import { Keys } from "./keys.tsx";
import { Webhooks } from "./webhooks.tsx";

export function TeamPage(): VNode {
  return (
    <Page title="Team" about="Who may call this server, and whom it tells of results.">
      <Keys />
      <Webhooks />
      <Storage />
    </Page>
  );
}

function Storage(): VNode {
  const action = useAction();
  const [found, setFound] = useState<Collection>();
  const collect = (dryRun: boolean) => (): Promise<void> => call("collectStorage", { dryRun }).then(setFound);
  const total = (of: "files" | "bytes"): number => found?.kinds.reduce((sum, { freed }) => sum + freed[of], 0) ?? 0;
  return (
    <Section title="Storage" caption="Frames and uploads that nothing has used or referred to for a week can be freed.">
      <div class="actions">
        <ActionButton action={action} needs="collectStorage" label="Count unused files" work={collect(true)} />
        {found?.dryRun && total("files") > 0 && (
          <ActionButton action={action} label="Free them" work={collect(false)} />
        )}
        {found && (
          <span role="status">{`${found.dryRun ? "Unused" : "Freed"}: ${counted(total("files"), "file")}, ${(total("bytes") / 1e6).toFixed(1)} MB.`}</span>
        )}
      </div>
      <Failure error={action.error} />
    </Section>
  );
}
