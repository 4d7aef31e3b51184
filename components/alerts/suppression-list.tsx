"use client";

import type { ActionResult } from "../../lib/action-result";
import { formatDuration } from "../../lib/format/times";
import { alertHref } from "../../lib/triage/inbox";
import { subjectLabel } from "../../lib/triage/labels";
import { DEFAULT_SUPPRESSION_DAYS, describeScope, type Suppression } from "../../lib/triage/suppression";
import { useAction } from "../policy/use-action";
import { Button } from "../ui/button";
import { Link } from "../ui/link";
import { LogText } from "../ui/log-text";
import { Notice } from "../ui/notice";
import { Time } from "../ui/values";

export type SuppressionActions = Record<"lift" | "renew", (id: number) => Promise<ActionResult<void>>>;

interface SuppressionListProps {
  suppressions: readonly Suppression[];
  /** Leave it out in a record, which must not count down. */
  nowMs?: number;
  /** Null for a viewer. */
  actions: SuppressionActions | null;
  withSubject?: boolean;
}

/** Belongs in a flush card. */
export function SuppressionList({ suppressions, nowMs, actions, withSubject }: SuppressionListProps) {
  const { run, pending, fault } = useAction();
  const perform = (action: () => Promise<ActionResult<void>>) => !pending && run(action, () => {});
  return (
    <>
      {fault && (
        <div className="px-4 pb-3">
          <Notice tone="danger">{fault}</Notice>
        </div>
      )}
      <ul aria-label="Suppressions">
        {suppressions.map((item) => (
          <li key={item.id} className="flex flex-wrap items-center gap-x-4 gap-y-1.5 border-t px-4 py-2.5">
            <div className="min-w-0 flex-1 basis-56">
              <p>
                {withSubject && (
                  <Link href={alertHref(item.alertId)} className="quiet-link mr-2 font-medium">
                    <LogText>{subjectLabel(item.subject)}</LogText>
                  </Link>
                )}
                <LogText>{describeScope(item)}</LogText>
              </p>
              <p className="text-muted text-xs leading-5">
                <LogText>{`${item.author}: ${item.reason}`}</LogText> · ends <Time ms={item.expiresMs} form="date" />
                {nowMs !== undefined && `, in ${formatDuration(item.expiresMs - nowMs)}`}
              </p>
            </div>
            {actions && (
              <div className="flex gap-1.5">
                <Button
                  small
                  title={`For ${DEFAULT_SUPPRESSION_DAYS} days from now`}
                  onClick={() => perform(() => actions.renew(item.id))}
                >
                  Renew
                </Button>
                <Button small onClick={() => perform(() => actions.lift(item.id))}>
                  Lift
                </Button>
              </div>
            )}
          </li>
        ))}
      </ul>
    </>
  );
}
