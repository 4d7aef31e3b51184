"use client";

import type { ActionResult } from "../../lib/action-result";
import { DEFAULT_SUPPRESSION_DAYS } from "../../lib/triage/suppression";
import { useAction } from "../policy/use-action";
import { Button } from "../ui/button";
import { Notice } from "../ui/notice";

export type SuppressionActions = Record<"lift" | "renew", (id: number) => Promise<ActionResult<void>>>;

export function SuppressionButtons({ id, lift, renew }: SuppressionActions & { id: number }) {
  const { run, pending, fault } = useAction();
  const perform = (action: typeof lift) =>
    !pending &&
    run(
      () => action(id),
      () => {},
    );
  return (
    <>
      <div className="flex gap-1.5">
        <Button small title={`For ${DEFAULT_SUPPRESSION_DAYS} days from now`} onClick={() => perform(renew)}>
          Renew
        </Button>
        <Button small onClick={() => perform(lift)}>
          Lift
        </Button>
      </div>
      {fault && (
        <div className="basis-full">
          <Notice tone="danger">{fault}</Notice>
        </div>
      )}
    </>
  );
}
