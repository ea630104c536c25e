import type { VNode } from "preact";
import { counted, formatScore } from "../../core/base/wording.ts";
import { optionLetter } from "../../core/evaluation/item.ts";
import type { Trial } from "../../protos/types.ts";
import { Section } from "../../views/html/parts.tsx";
import { Mark } from "../parts/outcomes.tsx";

type Asked = Pick<Trial, "question" | "options" | "truth"> & Partial<Pick<Trial, "choice" | "optionProbabilities">>;

export function Options({ options, truth, choice, optionProbabilities = {} }: Asked): VNode {
  if (options.length === 0) {
    return (
      <p class="verbatim">
        <span class="muted">Reference answer: </span>
        {truth}
      </p>
    );
  }
  return (
    <ul class="options">
      {options.map((option, index) => {
        const letter = optionLetter(index);
        const probability = optionProbabilities[letter];
        const notes = [
          letter === truth && "✓ right",
          letter === choice && "chosen",
          probability !== undefined && `${formatScore(100 * probability, 0)}%`,
        ];
        return (
          <li class={letter === truth ? "right" : letter === choice ? "chosen" : undefined}>
            <b>{letter}</b>
            <span class="verbatim">{option}</span>
            <small>{notes.filter(Boolean).join(" · ")}</small>
          </li>
        );
      })}
    </ul>
  );
}

export function Question({ trial }: { trial: Trial }): VNode {
  const facts = [trial.task, trial.clip, ...Object.entries(trial.strata).map(([name, value]) => `${name}: ${value}`)];
  return (
    <Section title="Question">
      <p class="verbatim">{trial.question}</p>
      <Options {...trial} />
      <p class="note muted">{facts.join(" · ")}</p>
    </Section>
  );
}

export function Answer({ trial, title }: { trial: Trial; title: string }): VNode {
  const { outcome, score, reply, judgeReply, failure, explanation } = trial;
  const { promptTokens, completionTokens } = reply ?? {};
  const facts = [
    promptTokens !== undefined && counted(promptTokens, "prompt token"),
    completionTokens !== undefined && counted(completionTokens, "reply token"),
    reply?.calibration && "written by the calibration model, not a real one",
  ];
  return (
    <Section title={title} class="reply">
      {reply?.reasoning && (
        <details>
          <summary>Reasoning</summary>
          <pre>{reply.reasoning}</pre>
        </details>
      )}
      {reply && <pre>{reply.text}</pre>}
      <p class="reading">
        <Mark outcome={outcome} score={score} />
        <span>
          <strong>{outcome.charAt(0).toUpperCase() + outcome.slice(1)}.</strong> {explanation ?? failure}
        </span>
      </p>
      {judgeReply && (
        <>
          <h3>The judge's reply</h3>
          <pre>{judgeReply.text}</pre>
        </>
      )}
      <p class="note muted">{facts.filter(Boolean).join(" · ")}</p>
    </Section>
  );
}
