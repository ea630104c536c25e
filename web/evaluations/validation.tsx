// Whether a dataset's questions need their videos, according to one evaluation.
import type { VNode } from "preact";
import { formatInterval, formatScore } from "../../core/base/wording.ts";
import { TEXT } from "../../core/protocols/budget/conditions.ts";
import type { Evaluation, LeakVerdict, Validation } from "../../protos/types.ts";
import { Section, Table } from "../../views/html/parts.tsx";
import { formatP } from "../../views/protocols/position/evidence-sections.tsx";
import { call } from "../api.ts";
import { type Load, useLoad } from "../loading.ts";
import { href } from "../location.ts";
import { Badge, CalibrationTag, type Tone, whole } from "../parts/labels.tsx";
import { CalibrationNotice, Loaded, Warnings } from "../parts/states.tsx";

const VERDICTS: Record<LeakVerdict, { name: string; tone: Tone; kind: string }> = {
  leaky: { name: "Leaky", tone: "bad", kind: "fail" },
  "not-detected": { name: "No leak detected", tone: "good", kind: "pass" },
  uninformative: { name: "Uninformative", tone: "unsure", kind: "inconclusive" },
};

export function canValidate({ reportReady, settings: { budgets } }: Evaluation): boolean {
  return reportReady && Boolean(budgets?.includes(TEXT));
}

function useValidation({ id, revision }: Evaluation): Load<Validation> {
  return useLoad((options) => call("getValidation", { id }, options), [id, revision]);
}

export function ValidationSummary({ evaluation }: { evaluation: Evaluation }): VNode {
  return (
    <Loaded load={useValidation(evaluation)}>
      {({ verdict, summary, provenance }) => (
        <p>
          <Badge tone={VERDICTS[verdict].tone}>{VERDICTS[verdict].name}</Badge> {summary}{" "}
          <a href={href(["evaluations", evaluation.id, "leaks"])}>See how {evaluation.model} did</a>
          {provenance.calibration && <CalibrationTag />}
        </p>
      )}
    </Loaded>
  );
}

export function ValidationTab({ evaluation }: { evaluation: Evaluation }): VNode {
  return (
    <Loaded load={useValidation(evaluation)}>
      {(validation) => <Sections id={evaluation.id} validation={validation} />}
    </Loaded>
  );
}

function Sections({ id, validation }: { id: string; validation: Validation }): VNode {
  const { verdict, summary, overall, byTask, habits, leaks, warnings, provenance } = validation;
  const tasks = [...(byTask.length > 1 ? byTask : []), overall].map(({ task = "All tasks", ...own }) => ({
    marked: own.leaky,
    cells: [
      task,
      whole(own.items),
      formatScore(own.chanceAccuracy, 1),
      ...own.conditions.map(({ accuracy }) => formatScore(accuracy, 1)),
      formatScore(own.gain, 1),
      formatInterval(own.gainInterval),
      own.leaky ? "yes" : "no",
    ],
  }));
  return (
    <>
      <section class={`summary ${VERDICTS[verdict].kind}`}>
        <h2>{VERDICTS[verdict].name}</h2>
        <p>{summary}</p>
      </section>
      {provenance.calibration && <CalibrationNotice />}
      <Warnings warnings={warnings} />
      <Section title="With and without the video" caption="A task is leaky when the text alone beats chance.">
        <Table
          title="Validation by task"
          columns={[
            "Task",
            "Items",
            "Chance",
            ...overall.conditions.map(({ condition }) => condition),
            "Gain",
            "95% interval",
            "Leaky",
          ]}
          rows={tasks}
        />
      </Section>
      {habits.length > 0 && (
        <Section title="Habits" caption="Ways to answer that need neither video nor model.">
          <Table
            title="Habits"
            columns={["Habit", "Accuracy", "p-value", "Leaky"]}
            rows={habits.map(({ habit, accuracy, pValue, leaky }) => ({
              marked: leaky,
              cells: [habit.replace("-", " "), formatScore(accuracy, 1), formatP(pValue), leaky ? "yes" : "no"],
            }))}
          />
        </Section>
      )}
      {leaks && leaks.items.length > 0 && (
        <Section
          title="Items that leak"
          caption={`The model is sure of these without the video. On average, at most ${formatScore(100 * leaks.falseDiscoveryRate, 0)}% of such a list is luck.`}
        >
          <Table
            title="Items that leak"
            class="list"
            columns={["Item", "Question", "Answer", "Confidence"]}
            rows={leaks.items.map(({ item, question, answer, confidence }) => ({
              cells: [
                <a href={href(["evaluations", id, "items"], { item, at: TEXT })}>{item}</a>,
                question,
                answer,
                `${formatScore(100 * confidence, 0)}%`,
              ],
            }))}
          />
        </Section>
      )}
    </>
  );
}
