import type { VNode } from "preact";
import type { Dataset } from "../../protos/types.ts";
import { Facts, Headlines, Section } from "../../views/html/parts.tsx";
import { call } from "../api.ts";
import { canValidate, ValidationSummary } from "../evaluations/validation.tsx";
import { pollingMs, useLoad } from "../loading.ts";
import { href } from "../location.ts";
import { DeleteButton } from "../parts/delete-button.tsx";
import { EvaluationTable, isUnderWay } from "../parts/evaluation-table.tsx";
import { Time, whole } from "../parts/labels.tsx";
import { NewEvaluationLink } from "../parts/new-evaluation-link.tsx";
import { Page } from "../parts/page.tsx";
import { Loaded, Warnings } from "../parts/states.tsx";

export function DatasetPage({ id }: { id: string }): VNode {
  const load = useLoad((options) => call("getDataset", { id }, options), [id]);
  const dataset = load.value;
  return (
    <Page
      title={dataset?.name ?? "Dataset"}
      trail={[["Datasets", href(["datasets"])]]}
      actions={
        dataset && (
          <>
            <DeleteButton
              method="deleteDataset"
              request={{ id: dataset.id }}
              name={dataset.name}
              returnTo={href(["datasets"])}
            />
            <NewEvaluationLink query={{ dataset: dataset.id }} />
          </>
        )
      }
    >
      <Loaded load={load}>{(value) => <Sections dataset={value} />}</Loaded>
    </Page>
  );
}

function Sections({ dataset }: { dataset: Dataset }): VNode {
  const { id, digest, items, clips, videos, backgrounds, passages, tasks, warnings, createTime } = dataset;
  const list = useLoad(
    (options) => call("listEvaluations", { dataset: id, pageSize: 20 }, options),
    [id],
    ({ evaluations }) => pollingMs(evaluations.some(isUnderWay)),
  );
  const counts = { Items: items, Clips: clips, Videos: videos, Backgrounds: backgrounds, Passages: passages };
  const figures = Object.entries(counts).flatMap(([name, count]) => (count ? [{ name, value: whole(count) }] : []));
  return (
    <>
      <Warnings title="Problems found when it was registered" warnings={warnings} />
      <Section
        title="Contents"
        caption={warnings.length === 0 && "Every row and video was checked, and no problem was found."}
      >
        <Headlines figures={figures} />
        <Facts
          facts={[
            ["tasks", tasks.join(", ")],
            ["id", id],
            ["digest", digest],
            ["registered", <Time at={createTime} />],
          ]}
        />
      </Section>
      <Loaded load={list}>
        {({ evaluations, nextPageToken }) => {
          const validating = evaluations.find((one) => one.state === "completed" && canValidate(one));
          return (
            <>
              <Section title="Do its questions need their videos?">
                {validating ? (
                  <ValidationSummary evaluation={validating} />
                ) : (
                  <p class="muted">
                    An evaluation of the budgets <code>text</code> and <code>8f</code> tells.{" "}
                    {
                      <a href={href(["evaluations", "new"], { dataset: id, protocol: "budget", budgets: "text, 8f" })}>
                        Start one
                      </a>
                    }
                  </p>
                )}
              </Section>
              {evaluations.length > 0 && (
                <Section title="Evaluations">
                  <EvaluationTable evaluations={evaluations} />
                  {nextPageToken && <a href={href(["evaluations"], { dataset: id })}>See them all</a>}
                </Section>
              )}
            </>
          );
        }}
      </Loaded>
    </>
  );
}
