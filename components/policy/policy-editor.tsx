"use client";

import { useRouter } from "next/navigation";
import { useState } from "react";
import type { ActionResult } from "../../lib/action-result";
import { sumOf } from "../../lib/collections";
import type { DraftReview, SuggestedDraft, SuggestShape, TrafficChoice } from "../../lib/policy/editing";
import type { ReplayDigest } from "../../lib/policy/replay";
import { counted } from "../../lib/text/printable";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { Dialog } from "../ui/dialog";
import { Notice } from "../ui/notice";
import { ChangeList } from "./change-list";
import { DraftFileButtons, DraftText } from "./draft-text";
import { ChangeCounts } from "./policy-outline";
import { ReasonForm } from "./reason-form";
import { ReplayPanel } from "./replay-panel";
import { LeftOutCard, SuggestCard, SuggestedWritesCard } from "./suggest-card";
import { SyntaxCard } from "./syntax-card";
import { useAction } from "./use-action";
import { type Draft, useDraft } from "./use-draft";

interface PolicyEditorProps {
  start: Draft;
  /** The earlier version whose text `start` holds, if it is not the newest. */
  restoring: number | null;
  evals: string[];
  allHistory: TrafficChoice;
  lastWeek: TrafficChoice;
  actions: {
    review: (draft: string) => Promise<ActionResult<DraftReview>>;
    replay: (draft: string, traffic: TrafficChoice) => Promise<ActionResult<ReplayDigest>>;
    suggest: (draft: string, traffic: TrafficChoice, shape: SuggestShape) => Promise<ActionResult<SuggestedDraft>>;
    adopt: (draft: string, revision: { note: string; basedOn: number }) => Promise<ActionResult<unknown>>;
  };
}

export function PolicyEditor({ start, restoring, evals, allHistory, lastWeek, actions }: PolicyEditorProps) {
  const router = useRouter();
  const draft = useDraft(`policy-draft-${restoring ?? "newest"}`, start);
  const { run, pending, fault } = useAction();
  const [suggestion, setSuggestion] = useState<SuggestedDraft | null>(null);
  const [review, setReview] = useState<DraftReview | null>(null);
  const { text, setText } = draft;

  async function adopt(note: string, basedOn: number) {
    const outcome = await actions.adopt(text, { note, basedOn });
    if (outcome.fault === undefined) {
      draft.discard();
      router.push("/policy");
    }
    return outcome;
  }

  return (
    <>
      <div className="grid gap-4 lg:grid-cols-[minmax(0,1fr)_23rem]">
        <Card
          title="Draft"
          description={describeDraft(draft.isEdited, restoring, start)}
          actions={
            <>
              {draft.isEdited && (
                <Button small variant="quiet" onClick={draft.discard}>
                  Discard
                </Button>
              )}
              <DraftFileButtons text={text} setText={setText} />
              <Button small variant="primary" disabled={pending} onClick={() => run(() => actions.review(text), setReview)}>
                {pending ? "Checking…" : "Review and adopt"}
              </Button>
            </>
          }
        >
          <DraftText text={text} setText={setText} fault={fault} />
        </Card>
        <div className="flex flex-col gap-4">
          <SuggestCard
            evals={evals}
            initial={allHistory}
            suggest={(traffic, shape) => actions.suggest(text, traffic, shape)}
            onSuggested={(suggested) => {
              setText(suggested.yaml);
              setSuggestion(suggested);
            }}
          />
          <SyntaxCard />
        </div>
      </div>
      {suggestion && draft.isEdited && (
        <>
          <SuggestedWritesCard writes={suggestion.writes} />
          <LeftOutCard suggestion={suggestion} />
        </>
      )}
      <ReplayPanel evals={evals} initial={lastWeek} draft={{ text, replay: actions.replay }} />
      <Dialog
        open={review !== null}
        onOpenChange={() => setReview(null)}
        title="Adopt this policy?"
        description="From now on, traffic outside it raises a signal. Your proxy enforces it once you export it."
      >
        {review && (
          <ReasonForm confirm="Adopt" close={() => setReview(null)} submit={(note) => adopt(note, review.against)}>
            {review.against !== draft.basedOn && (
              <Notice tone="warn" title={`Version ${review.against} was saved after you began.`}>
                These changes are against it, so check that they do not undo it.
              </Notice>
            )}
            <p className="flex flex-wrap items-center justify-between gap-2 font-medium text-xs">
              Changes in {counted(review.changes.length, "list")}
              <ChangeCounts
                added={sumOf(review.changes, ({ added }) => added)}
                removed={sumOf(review.changes, ({ removed }) => removed)}
              />
            </p>
            {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus */}
            <section aria-label="Changes" tabIndex={0} className="max-h-[35vh] overflow-y-auto rounded-md border p-2">
              <ChangeList groups={review.changes} />
            </section>
          </ReasonForm>
        )}
      </Dialog>
    </>
  );
}

function describeDraft(isEdited: boolean, restoring: number | null, start: Draft): string {
  if (isEdited) return "Not adopted yet. It is kept while this tab is open.";
  if (start.text === "") return "Write one, open a file, or have one suggested.";
  return restoring === null ? `The active policy, version ${start.basedOn}.` : `The text of version ${restoring}.`;
}
