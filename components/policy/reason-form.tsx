"use client";

import type { ReactNode } from "react";
import { type ActionResult, MAX_REASON_LENGTH } from "../../lib/action-result";
import { Button, type ButtonLook } from "../ui/button";
import { Field, Textarea } from "../ui/field";
import { Notice } from "../ui/notice";
import { useAction } from "./use-action";

interface ReasonFormProps {
  confirm: string;
  variant?: ButtonLook["variant"];
  submit: (reason: string) => Promise<ActionResult<unknown>>;
  close: () => void;
  /** What comes before the reason. */
  children?: ReactNode;
}

/** The body of a dialog that confirms a change and records why it is made. */
export function ReasonForm({ confirm, variant = "primary", submit, close, children }: ReasonFormProps) {
  const { run, pending, fault } = useAction();
  return (
    <form
      className="flex flex-col gap-3 whitespace-normal text-left"
      onSubmit={(event) => {
        event.preventDefault();
        const reason = String(new FormData(event.currentTarget).get("reason"));
        run(() => submit(reason), close);
      }}
    >
      {children}
      <Field label="Reason">
        <Textarea name="reason" required maxLength={MAX_REASON_LENGTH} />
      </Field>
      {fault && <Notice tone="danger">{fault}</Notice>}
      <div className="flex justify-end gap-2">
        <Button variant="quiet" onClick={close}>
          Cancel
        </Button>
        <Button type="submit" variant={variant} disabled={pending}>
          {confirm}
        </Button>
      </div>
    </form>
  );
}
