import type { VNode } from "preact";
import type { EvaluationState } from "../../protos/types.ts";
import { call, listAll } from "../api.ts";
import { pollingMs, useLoad } from "../loading.ts";
import { href, type Query, setQuery } from "../location.ts";
import { EvaluationTable, isUnderWay } from "../parts/evaluation-table.tsx";
import { Select } from "../parts/forms.tsx";
import { Pager } from "../parts/labels.tsx";
import { NewEvaluationLink } from "../parts/new-evaluation-link.tsx";
import { Page } from "../parts/page.tsx";
import { Empty, Loaded } from "../parts/states.tsx";

const STATES: EvaluationState[] = ["running", "completed", "failed", "cancelled"];

export function EvaluationsPage({ query }: { query: Query }): VNode {
  const { model, dataset, state, page } = query;
  const request = { model, dataset, state: state as EvaluationState | undefined, pageToken: page, pageSize: 50 };
  const list = useLoad(
    (options) => call("listEvaluations", request, options),
    [request],
    ({ evaluations }) => pollingMs(evaluations.some(isUnderWay)),
  );
  const models = useLoad((options) => listAll("listModels", {}, ({ models }) => models, options), []).value ?? [];
  return (
    <Page title="Evaluations" about="Each is one checkpoint on one dataset." actions={<NewEvaluationLink />}>
      <div class="filters">
        <Select
          label="Model"
          options={[["", "All"], ...models.map(({ name }) => name)]}
          value={model}
          onChange={(chosen) => setQuery({ model: chosen, page: undefined })}
        />
        <Select
          label="State"
          options={[["", "All"], ...STATES]}
          value={state}
          onChange={(chosen) => setQuery({ state: chosen, page: undefined })}
        />
      </div>
      <Loaded load={list}>
        {({ evaluations, nextPageToken }) =>
          evaluations.length > 0 ? (
            <section>
              <EvaluationTable evaluations={evaluations} />
              <Pager path={["evaluations"]} query={query} next={nextPageToken} />
            </section>
          ) : model || dataset || state ? (
            <Empty title="No evaluation matches">
              <a href={href(["evaluations"])}>Show them all</a>
            </Empty>
          ) : (
            <Empty title="No evaluations yet">Start one with “New evaluation”.</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
