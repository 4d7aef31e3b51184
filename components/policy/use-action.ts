import { useState, useTransition } from "react";
import type { ActionResult } from "../../lib/action-result";

const UNREACHABLE = "The dashboard did not answer, or refused the request. Nothing you typed is lost: try again.";

/** Calls a server action, and keeps its fault to show. */
export function useAction() {
  const [pending, startTransition] = useTransition();
  const [fault, setFault] = useState<string | null>(null);

  function run<T>(action: () => Promise<ActionResult<T>>, onDone: (value: T) => void): void {
    setFault(null);
    startTransition(async () => {
      const outcome = await action().catch((): ActionResult<T> => ({ fault: UNREACHABLE }));
      if (outcome.fault === undefined) onDone(outcome.value);
      else setFault(outcome.fault);
    });
  }

  return { run, pending, fault };
}
