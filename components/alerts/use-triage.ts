import { useRef, useState } from "react";
import type { AlertState } from "../../lib/alert/alert";
import { counted } from "../../lib/text/printable";
import type { Alert } from "../../lib/triage/alert-record";
import { STATE_LABELS, subjectLabel } from "../../lib/triage/labels";
import type { TriageActions, TriageResult } from "../../lib/triage/requests";
import { useAction } from "../policy/use-action";
import { useDraft } from "./use-draft";

export interface Report {
  text: string;
  isWarning?: boolean;
}

type DialogName = "note" | "suppress";

interface Listeners {
  onDialog?: (open: boolean) => void;
  onDone?: (action: { hadNote: boolean }) => void;
}

export type Triage = ReturnType<typeof useTriage>;

/** What a reviewer can do to some alerts, the note that goes with it, and what came of the last action. */
export function useTriage(targets: readonly Alert[], actions: TriageActions, { onDialog, onDone }: Listeners = {}) {
  const { run, pending, fault } = useAction();
  const targetsKey = targets.map(({ id }) => id).join();
  const [note, setNote] = useDraft(targetsKey);
  const lastSent = useRef("");
  const [report, setReport] = useState<Report | null>(null);
  const [undoable, setUndoable] = useState<{ batch: string; text: string }[]>([]);
  const [dialog, showDialog] = useState<DialogName | null>(null);
  // A quick reviewer may decide the next alert before the server has answered, but not the same one twice.
  const isReady = () => targets.length > 0 && !(pending && lastSent.current === targetsKey);

  const nameOf = (count: number) =>
    targets.length === 1 && targets[0] ? subjectLabel(targets[0].subject) : counted(count, "alert");

  function setDialog(name: DialogName | null): void {
    showDialog(name);
    onDialog?.(name !== null);
  }

  function finish({ batch, changed, conflicts }: TriageResult, text: string): void {
    if (changed > 0) setUndoable((earlier) => [...earlier, { batch, text }]);
    const conflict = `${nameOf(conflicts)} changed while you were deciding, and stayed as it was. Your choice and note are in its history: look again, then choose.`;
    setReport(conflicts > 0 ? { text: changed > 0 ? `${text} ${conflict}` : conflict, isWarning: true } : { text });
    // Only a dialog that sent this closes. In one that was opened since, typing would go on as a row of shortcuts.
    if (dialog) setDialog(null);
    onDone?.({ hadNote: note !== "" });
  }

  /** With null, it only saves the note. */
  function decide(state: AlertState | null): void {
    if (!isReady() || (state === null && note.trim() === "")) return;
    lastSent.current = targetsKey;
    const alerts = targets.map(({ id, state, signals }) => ({ id, state, signalCount: signals.length }));
    run(
      () => actions.decide({ alerts, state, note }),
      (result) => {
        if (note !== "") setNote("");
        const name = nameOf(targets.length - result.conflicts);
        finish(result, state === null ? `Note added to ${name}.` : `Marked ${name} as ${STATE_LABELS[state].toLowerCase()}.`);
      },
    );
  }

  function suppress(request: Omit<Parameters<TriageActions["suppress"]>[0], "alerts">): void {
    if (!isReady()) return;
    lastSent.current = targetsKey;
    run(
      () => actions.suppress({ ...request, alerts: targets.map(({ id, signals }) => ({ id, signalCount: signals.length })) }),
      (result) => finish(result, `Suppressed signals of ${nameOf(result.changed)} for ${counted(request.days, "day")}.`),
    );
  }

  function undo(): void {
    const last = undoable.at(-1);
    if (pending) return;
    if (!last) setReport({ text: "There is nothing to undo." });
    else
      run(
        () => actions.undo(last.batch),
        ({ conflicts }) => {
          setUndoable((earlier) => earlier.slice(0, -1));
          const text =
            conflicts > 0 ? `${counted(conflicts, "alert")} changed since, and stayed as it is.` : `Undone: ${last.text}`;
          setReport({ text, isWarning: conflicts > 0 });
        },
      );
  }

  const canUndo = undoable.length > 0;
  return { targets, pending, fault, report, setReport, canUndo, dialog, setDialog, note, setNote, decide, suppress, undo };
}
