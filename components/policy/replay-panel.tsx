"use client";

import { useState } from "react";
import type { ActionResult } from "../../lib/action-result";
import type { TrafficChoice } from "../../lib/policy/editing";
import type { ReplayDigest } from "../../lib/policy/replay";
import { exportHref } from "../../lib/view/routes";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { ExportLink } from "../ui/export-link";
import { Notice } from "../ui/notice";
import { ReplayResult } from "./replay-result";
import { TrafficFields, trafficChoiceOf } from "./traffic-fields";
import { useAction } from "./use-action";

interface ReplayPanelProps {
  evals: string[];
  initial: TrafficChoice;
  /** Without a draft, it replays the active policy. */
  draft?: { text: string; replay: (text: string, traffic: TrafficChoice) => Promise<ActionResult<ReplayDigest>> };
}

/** Runs only when asked. As part of a page, a replay would run again whenever new logs refresh that page. */
export function ReplayPanel({ evals, initial, draft }: ReplayPanelProps) {
  const { run, pending, fault } = useAction();
  const [last, setLast] = useState<{ text?: string; traffic: TrafficChoice; result: ReplayDigest } | null>(null);
  const download = (rows: "destinations" | "runs") => (
    <ExportLink what={`blocked ${rows}`} href={exportHref("policy-replay", { ...last?.traffic, rows })} />
  );
  return (
    <>
      <Card
        title={draft ? "Replay the draft" : "Replay the active policy"}
        description="What it would have blocked, together with today's decisions on writes."
      >
        <form
          className="flex flex-wrap items-end gap-3"
          onSubmit={(event) => {
            event.preventDefault();
            const traffic = trafficChoiceOf(event.currentTarget);
            run(
              () => (draft ? draft.replay(draft.text, traffic) : replayActive(traffic)),
              (result) => setLast({ text: draft?.text, traffic, result }),
            );
          }}
        >
          <TrafficFields evals={evals} initial={initial} />
          <Button type="submit" variant={draft ? "secondary" : "primary"} disabled={pending}>
            {pending ? "Replaying…" : "Replay"}
          </Button>
        </form>
      </Card>
      {fault && (
        <Notice tone="danger">
          <span className="whitespace-pre-line">{fault}</span>
        </Notice>
      )}
      {last && last.text !== draft?.text && <Notice tone="warn">The draft has changed since this replay.</Notice>}
      {last && (
        <ReplayResult
          replay={last.result}
          params={{ ...last.traffic }}
          exports={draft ? undefined : { destinations: download("destinations"), runs: download("runs") }}
        />
      )}
    </>
  );
}

/** By GET, because a viewer may not post. */
async function replayActive(traffic: TrafficChoice): Promise<ActionResult<ReplayDigest>> {
  const response = await fetch(exportHref("policy-replay", { ...traffic }));
  return response.ok ? { value: await response.json() } : { fault: (await response.text()) || response.statusText };
}
