import type { VNode } from "preact";
import { optionLetter } from "../../core/evaluation/item.ts";
import type { ProbeCandidate } from "../../protos/types.ts";
import type { RequestOf } from "../api.ts";
import { useAction } from "../loading.ts";
import type { Values } from "../parts/control.ts";
import { Dialog } from "../parts/dialog.tsx";
import { Field, Form } from "../parts/forms.tsx";

export type Decision = Omit<RequestOf<"reviewProbeCandidate">, "id" | "candidate">;

interface EditDialogProps {
  candidate: ProbeCandidate;
  onSave(decision: Decision): Promise<void>;
  onClose(): void;
}

export function EditDialog({ candidate: { question, options, answer }, onSave, onClose }: EditDialogProps): VNode {
  const letters = options.map((_, index) => optionLetter(index));
  const save = (values: Values): Promise<void> =>
    onSave({
      decision: "edit",
      question: values.question ?? "",
      options: letters.map((letter) => values[letter] ?? ""),
      answer: values.answer ?? "",
    }).then(onClose);
  /** Enter saves, as in a single-line field. Shift+Enter inserts a line break. */
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || !(event.target instanceof HTMLTextAreaElement))
      return;
    event.preventDefault();
    event.target.form?.requestSubmit();
  }
  return (
    <Dialog title="Edit the question" class="narrow" onClose={onClose} onKeyDown={onKeyDown}>
      <Form action={useAction()} submit="Save" onSubmit={save}>
        <Field label="Question">
          <textarea name="question" rows={3} defaultValue={question} required autofocus />
        </Field>
        {letters.map((letter, index) => (
          <div class="option">
            <input
              type="radio"
              name="answer"
              value={letter}
              defaultChecked={letter === answer}
              aria-label={`${letter} is right`}
            />
            <Field label={`Option ${letter}`}>
              <textarea name={letter} rows={1} defaultValue={options[index]} required />
            </Field>
          </div>
        ))}
        {letters.length === 0 && (
          <Field label="Reference answer">
            <textarea name="answer" rows={3} defaultValue={answer} required />
          </Field>
        )}
      </Form>
    </Dialog>
  );
}
