import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { ApiMethod } from "../../protos/routes.ts";
import { useAction } from "../loading.ts";
import type { Values } from "./control.ts";
import { Dialog } from "./dialog.tsx";
import { Button, Form } from "./forms.tsx";

interface DialogButtonProps {
  label: string;
  needs: ApiMethod;
  /** Default: the label. */
  title?: string;
  class?: string;
  /** Drawn only while it is open. */
  children(close: () => void): ComponentChildren;
}

export function DialogButton({ title, children, ...button }: DialogButtonProps): VNode {
  const [isOpen, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {isOpen && (
        <Dialog title={title ?? button.label} class="narrow" onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}

interface FormButtonProps extends Omit<DialogButtonProps, "children"> {
  submit: string;
  onSubmit(values: Values): Promise<unknown>;
  children: ComponentChildren;
}

/** Opens a form, which stays open with its values until the server has taken them. */
export function FormButton({ submit, onSubmit, children, ...button }: FormButtonProps): VNode {
  return (
    <DialogButton {...button}>
      {(close) => (
        <OwnForm submit={submit} onSubmit={(values) => onSubmit(values).then(close)}>
          {children}
        </OwnForm>
      )}
    </DialogButton>
  );
}

export function OwnForm(props: Omit<Parameters<typeof Form>[0], "action">): VNode {
  return <Form {...props} action={useAction()} />;
}
