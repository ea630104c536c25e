import type { VNode } from "preact";
import { refuseProblems } from "../../core/base/errors.ts";
import { counted } from "../../core/base/wording.ts";
import type { Dataset } from "../../protos/types.ts";
import { Section, Table } from "../../views/html/parts.tsx";
import { call } from "../api.ts";
import { useAction, useLoad } from "../loading.ts";
import { go, href, type Query } from "../location.ts";
import { Field, Form, type Values } from "../parts/forms.tsx";
import { Badge, Pager, Time, whole } from "../parts/labels.tsx";
import { Page } from "../parts/page.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { ProbeBuilds } from "../probes/builds.tsx";
import { useMayWrite } from "../session.tsx";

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
            <Empty title="No datasets yet">
              <code>framegauge probes generate probes</code> makes one to try. Register its <code>probes.jsonl</code>{" "}
              and its <code>videos</code> folder.
            </Empty>
          )
        }
      </Loaded>
      <ProbeBuilds />
      {useMayWrite() && <RegisterForm />}
    </Page>
  );
}

function cellsOf({ id, name, items, clips, tasks, warnings, createTime }: Dataset): (VNode | string)[] {
  return [
    <a href={href(["datasets", id])}>{name}</a>,
    warnings.length > 0 ? (
      <Badge tone="unsure">{counted(warnings.length, "warning")}</Badge>
    ) : (
      <Badge tone="good">none</Badge>
    ),
    ...[items, clips, tasks.length].map(whole),
    <Time at={createTime} />,
  ];
}

function RegisterForm(): VNode {
  async function register({ skipBadRows, ...paths }: Values): Promise<void> {
    const { problems, dataset } = await call("checkDataset", { ...paths, skipBadRows: skipBadRows !== undefined });
    refuseProblems("DATASET_INVALID", "the dataset", problems);
    go(href(["datasets", dataset?.id ?? ""]));
  }
  const caption = (
    <>
      Give absolute paths on the server; every row and video is checked. <code>framegauge run --server</code> uploads
      files from another machine.
    </>
  );
  return (
    <Section title="Register a dataset" caption={caption}>
      <Form action={useAction()} submit="Check and register" onSubmit={register}>
        <div class="fields">
          <Field label="Dataset file">
            <input name="path" placeholder="/data/probes/probes.jsonl" required />
          </Field>
          <Field label="Video folder">
            <input name="videos" placeholder="/data/probes/videos" required />
          </Field>
          <Field label="Name">
            <input name="name" placeholder="As the file's" />
          </Field>
        </div>
        <details>
          <summary>More options</summary>
          <div class="fields">
            <Field label="Backgrounds" hint="A folder of videos, for the short-video and long-video contexts.">
              <input name="backgrounds" />
            </Field>
            <Field label="Passages" hint="A file of texts, for the long-text and interleaved contexts.">
              <input name="passages" />
            </Field>
          </div>
          <label class="check">
            <input name="skipBadRows" type="checkbox" /> Go on without rows that cannot be used
          </label>
        </details>
      </Form>
    </Section>
  );
}
