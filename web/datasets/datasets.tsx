import type { VNode } from "preact";
import { counted } from "../../core/base/wording.ts";
import type { Dataset } from "../../protos/types.ts";
import { Table } from "../../views/html/parts.tsx";
import { call } from "../api.ts";
import { useLoad } from "../loading.ts";
import { href, type Query } from "../location.ts";
import { Badge, Pager, shortId, Time, whole } from "../parts/labels.tsx";
import { Page } from "../parts/page.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { ProbeBuilds } from "../probes/builds.tsx";
import { AddDataset } from "./add-dataset.tsx";

export function DatasetsPage({ query }: { query: Query }): VNode {
  const list = useLoad(
    (options) => call("listDatasets", { pageSize: 50, pageToken: query.page }, options),
    [query.page],
  );
  return (
    <Page title="Datasets" about="Questions about clips, and their videos.">
      <Loaded load={list}>
        {({ datasets, nextPageToken }) =>
          datasets.length > 0 ? (
            <section>
              <Table
                title="Datasets"
                class="words-2"
                columns={["Dataset", "Problems", "Items", "Clips", "Tasks", "Registered"]}
                rows={datasets.map((dataset) => ({ cells: cellsOf(dataset) }))}
              />
              <Pager path={["datasets"]} query={query} next={nextPageToken} />
            </section>
          ) : (
            <Empty title="No datasets yet">Add a table of questions and its videos below.</Empty>
          )
        }
      </Loaded>
      <AddDataset />
      <ProbeBuilds />
    </Page>
  );
}

function cellsOf({ id, name, items, clips, tasks, warnings, createTime }: Dataset): (VNode | string)[] {
  return [
    <>
      <a href={href(["datasets", id])}>{name}</a> <small class="muted">{shortId(id)}</small>
    </>,
    warnings.length > 0 ? (
      <Badge tone="unsure">{counted(warnings.length, "warning")}</Badge>
    ) : (
      <Badge tone="good">none</Badge>
    ),
    ...[items, clips, tasks.length].map(whole),
    <Time at={createTime} />,
  ];
}
