import type { VNode } from "preact";
import { subjectOf } from "../../core/base/wording.ts";
import type { Comparison, Evaluation } from "../../protos/types.ts";
import { Section, Table } from "../../views/html/parts.tsx";
import { call, newIdempotencyKey } from "../api.ts";
import { useAction, useLoad } from "../loading.ts";
import { go, href, type Query, setQuery } from "../location.ts";
import { objectIn, type Values } from "../parts/control.ts";
import { describeSettings, useDatasetNames } from "../parts/evaluation-table.tsx";
import { Field, Form, type Option, Select } from "../parts/forms.tsx";
import { Pager, shortId, Time, VerdictBadge, whole } from "../parts/labels.tsx";
import { Page } from "../parts/page.tsx";
import { Empty, Loaded } from "../parts/states.tsx";

const FLIPS_LISTED = 500;

export function ComparisonsPage({ query }: { query: Query }): VNode {
  const list = useLoad(
    (options) => call("listComparisons", { pageSize: 50, pageToken: query.page }, options),
    [query.page],
  );
  return (
    <Page
      title="Comparisons"
      about="Each compares a candidate with a baseline, item by item, and gives a gate's verdict."
    >
      <CompareForm query={query} />
      <Loaded load={list}>
        {({ comparisons, nextPageToken }) =>
          comparisons.length > 0 ? (
            <Section title="Earlier comparisons">
              <Table
                title="Comparisons"
                class="list"
                columns={["Candidate", "Baseline", "Gate", "Flipped items", "Made"]}
                rows={comparisons.map((comparison) => ({ cells: cellsOf(comparison) }))}
              />
              <Pager path={["comparisons"]} query={query} next={nextPageToken} />
            </Section>
          ) : (
            <Empty title="No comparisons yet">
              Compare two evaluations, or give a model a suite, which compares each new checkpoint.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function cellsOf({ id = "", baseline, candidate, gate, flips, items, createTime }: Comparison): (VNode | string)[] {
  return [
    <>
      <a href={href(["comparisons", id])}>{candidate.checkpoint}</a>
      <small class="muted">
        {[
          candidate.model,
          candidate.dataset,
          candidate.settings?.protocol,
          candidate.evaluation && shortId(candidate.evaluation),
        ]
          .filter(Boolean)
          .join(" · ")}
      </small>
    </>,
    baseline?.model === candidate.model
      ? (baseline?.checkpoint ?? "")
      : baseline
        ? subjectOf(baseline)
        : "Fixed bounds",
    <VerdictBadge verdict={gate.verdict} />,
    flips ? `${whole(flips.items)} of ${whole(items)}` : "",
    <Time at={createTime} />,
  ];
}

function CompareForm({ query: { baseline, candidate } }: { query: Query }): VNode {
  const ended = useLoad(
    async (options) =>
      (await call("listEvaluations", { pageSize: 1000 }, options)).evaluations.filter(({ reportReady }) => reportReady),
    [],
  );
  const action = useAction();
  const datasetName = useDatasetNames();
  const optionOf = ({ id, model, checkpoint, dataset, settings, state }: Evaluation): Option => [
    id,
    `${model} @ ${checkpoint} · ${datasetName(dataset)} · ${describeSettings(settings)} · ${shortId(id)}${state === "completed" ? "" : ` (${state})`}`,
  ];
  async function compare({ baseline, candidate = "", gate, commonPart }: Values): Promise<void> {
    const request = {
      baseline,
      candidate,
      gate: gate === undefined ? undefined : objectIn(gate, "The gate"),
      commonPart: commonPart !== undefined,
      maxFlips: FLIPS_LISTED,
    };
    const { id = "" } = await call("createComparison", request, { idempotencyKey: newIdempotencyKey() });
    go(href(["comparisons", id]));
  }
  return (
    <Section title="Compare two evaluations">
      <Loaded load={ended}>
        {(evaluations) => {
          const options: Option[] = [["", "Choose one"], ...evaluations.map(optionOf)];
          return (
            <Form action={action} needs="createComparison" submit="Compare" onSubmit={compare}>
              <div class="fields">
                <Select
                  label="Baseline"
                  name="baseline"
                  required
                  options={options}
                  value={baseline}
                  onChange={(id) => setQuery({ baseline: id })}
                />
                <Select
                  label="Candidate"
                  name="candidate"
                  required
                  options={options}
                  value={candidate}
                  onChange={(id) => setQuery({ candidate: id })}
                />
              </div>
              <details>
                <summary>Gate and options</summary>
                <Field label="Gate, as JSON" hint="Leave it empty for the default gate.">
                  <textarea name="gate" rows={3} placeholder='{"rules": [{"metric": "pMean", "tolerance": 3}]}' />
                </Field>
                <label class="check">
                  <input name="commonPart" type="checkbox" /> Compare what they have in common, where datasets or
                  settings differ
                </label>
              </details>
            </Form>
          );
        }}
      </Loaded>
    </Section>
  );
}
