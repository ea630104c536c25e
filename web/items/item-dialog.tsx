import type { VNode } from "preact";
import type { Evaluation, GridRow } from "../../protos/types.ts";
import { outcomeAt, scoreAt } from "../../views/model/item-grid.ts";
import { closeOver, setQuery } from "../location.ts";
import { Dialog } from "../parts/dialog.tsx";
import { Mark } from "../parts/outcomes.tsx";
import { Loaded } from "../parts/states.tsx";
import { Answer, Question } from "../trial/answer.tsx";
import { Seen } from "../trial/seen.tsx";
import { describeTrial, NoTrial, useTrial } from "../trial/use-trial.tsx";

interface ItemDialogProps {
  evaluation: Evaluation;
  conditions: string[];
  /** The filtered rows, which the reader can step through. */
  rows: GridRow[];
  all: GridRow[];
  item: string;
  at: string;
}

export function ItemDialog({ evaluation, conditions, rows, all, item, at }: ItemDialogProps): VNode {
  const row = all.find((one) => one.item === item);
  const column = conditions.indexOf(at);
  const trial = useTrial(evaluation.id, item, at, row && outcomeAt(row, column));
  const place = rows.findIndex((one) => one.item === item);
  const [previous, next] = [rows[place - 1], rows[place + 1]];

  function onKeyDown(event: KeyboardEvent): void {
    const steps: Record<string, { item?: string; at?: string }> = {
      ArrowLeft: { at: conditions[column - 1] ?? at },
      ArrowRight: { at: conditions[column + 1] ?? at },
      k: { item: previous?.item ?? item },
      j: { item: next?.item ?? item },
    };
    const step = steps[event.key];
    if (!step || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    setQuery(step);
  }
  const stepButton = (label: string, to: GridRow | undefined): VNode => (
    <button type="button" class="small" aria-disabled={!to} onClick={() => to && setQuery({ item: to.item })}>
      {label}
    </button>
  );
  return (
    <Dialog
      title={describeTrial(item, at)}
      onClose={() => closeOver({ item: undefined, at: undefined })}
      onKeyDown={onKeyDown}
    >
      <div class="stepper">
        <fieldset class="conditions" aria-label="Conditions">
          {row &&
            conditions.map((name, index) => (
              <button type="button" aria-pressed={name === at} onClick={() => setQuery({ at: name })}>
                {name}
                <Mark outcome={outcomeAt(row, index)} score={scoreAt(row, index)} />
              </button>
            ))}
        </fieldset>
        <div class="actions">
          <span class="note muted keys">
            <kbd>←</kbd> <kbd>→</kbd> condition · <kbd>k</kbd> <kbd>j</kbd> item
          </span>
          {stepButton("Previous item", previous)}
          {stepButton("Next item", next)}
        </div>
      </div>
      <Loaded load={trial}>
        {(value) =>
          value ? (
            <div class="trial">
              <div>
                <Question trial={value} />
                <Answer trial={value} title="Reply" />
              </div>
              <Seen manifest={value.manifest} />
            </div>
          ) : (
            <NoTrial />
          )
        }
      </Loaded>
    </Dialog>
  );
}
