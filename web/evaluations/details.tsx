import type { VNode } from "preact";
import { formatScore } from "../../core/base/wording.ts";
import type { Evaluation, Usage } from "../../protos/types.ts";
import { type Fact, Facts, Section } from "../../views/html/parts.tsx";
import { settingsFacts } from "../../views/reports/report-sections.tsx";
import { call } from "../api.ts";
import { pollingMs, useLoad } from "../loading.ts";
import { href } from "../location.ts";
import { Time, whole } from "../parts/labels.tsx";
import { Loaded } from "../parts/states.tsx";

export function Details({ evaluation }: { evaluation: Evaluation }): VNode {
  const { id, revision, reportReady, createTime, endTime, spendingCap, settings } = evaluation;
  const usage = useLoad(
    (options) => call("getUsage", { id }, options),
    [id, reportReady],
    () => !reportReady && pollingMs(true),
  );
  const earlier = Array.from({ length: revision - 1 }, (_, index) => (
    <>
      {" · "}
      <a href={href(["evaluations", id], { revision: String(index + 1) })}>report {index + 1}</a>
    </>
  ));
  const facts: Fact[] = [
    ["id", id],
    ["revision", [revision, ...earlier]],
    ["started", <Time at={createTime} />],
    ["ended", endTime && <Time at={endTime} />],
    ["spending cap", spendingCap],
  ];
  return (
    <>
      <Section title="This run">
        <Facts facts={facts} />
      </Section>
      <Section title="Model calls" caption="Stored replies that it reused cost nothing.">
        <Loaded load={usage}>{(value) => <Facts facts={usageFacts(value)} />}</Loaded>
      </Section>
      <Section title="Settings">
        <Facts facts={settingsFacts(settings)} />
      </Section>
    </>
  );
}

function usageFacts({ calls, promptTokens, cachedTokens, completionTokens, meanLatencySeconds, cost }: Usage): Fact[] {
  return [
    ["calls", whole(calls)],
    ["prompt tokens", `${whole(promptTokens)}, of which ${whole(cachedTokens)} cached`],
    ["reply tokens", whole(completionTokens)],
    ["mean latency", meanLatencySeconds && `${formatScore(meanLatencySeconds)} s`],
    ["cost", cost && formatScore(cost)],
  ];
}
