"use client";

import { useState } from "react";
import type { ActionResult } from "../../lib/action-result";
import { formatDate } from "../../lib/format/times";
import type { WriteDecision } from "../../lib/policy/write-decision";
import { counted, printable } from "../../lib/text/printable";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Field, Select } from "../ui/field";
import { LogText } from "../ui/log-text";
import { Notice } from "../ui/notice";
import { Time } from "../ui/values";
import { ReasonForm } from "./reason-form";

type Choice = WriteDecision["decision"];

const EXPIRY_DAYS = [1, 7, 30, 90, 365];
const CHOICES: Record<Choice, string> = {
  approved: "Approve writes",
  refused: "Refuse writes",
  withdrawn: "Withdraw the decision",
};

interface WriteDecisionProps {
  domain: string;
  /** The last decision, unless it was withdrawn. */
  last: (WriteDecision & { expired: boolean }) | null;
  policyActive: boolean;
  /** Absent for a viewer. */
  decide?: (request: { domain: string; decision: Choice; reason: string; days: number | null }) => Promise<ActionResult<void>>;
}

export function WriteDecisionControl(props: WriteDecisionProps) {
  const { domain, last, decide } = props;
  const [open, setOpen] = useState(false);
  const verb = last && !last.expired ? "Change" : "Decide";
  return (
    <span className="inline-flex items-center justify-end gap-x-2 gap-y-1 max-sm:flex-wrap">
      {last ? <DecisionBadge last={last} /> : !decide && <span className="text-muted">undecided</span>}
      {decide && (
        <>
          <Button
            small
            aria-label={`${verb === "Change" ? "Change the decision" : verb} on writes to ${printable(domain)}`}
            onClick={() => setOpen(true)}
          >
            {verb}
          </Button>
          <Dialog
            open={open}
            onOpenChange={setOpen}
            title={`Writes to ${printable(domain)}`}
            description="A decision covers every host of this domain and every eval. The proxy follows it once the Squid rules are exported and loaded again."
          >
            <DecisionForm {...props} decide={decide} close={() => setOpen(false)} />
          </Dialog>
        </>
      )}
    </span>
  );
}

function DecisionBadge({ last }: { last: NonNullable<WriteDecisionProps["last"]> }) {
  const tone = last.expired ? "neutral" : last.decision === "approved" ? "ok" : "warn";
  const noun = last.decision === "approved" ? "approval" : "refusal";
  return (
    <Badge tone={tone} title={printable(`${last.author}: ${last.reason}`)}>
      {last.expired ? `${noun} expired` : last.decision}
      {last.expiresMs !== null && `${last.expired ? "" : " until"} ${formatDate(last.expiresMs)}`}
    </Badge>
  );
}

function DecisionForm({ domain, last, policyActive, decide, close }: Required<WriteDecisionProps> & { close: () => void }) {
  const [decision, setDecision] = useState<Choice>("approved");
  const [chosenDays, setChosenDays] = useState<number | null>(30);
  const days = chosenDays === null && decision === "approved" ? 30 : chosenDays;
  const choices: Choice[] = last && !last.expired ? ["approved", "refused", "withdrawn"] : ["approved", "refused"];
  return (
    <ReasonForm confirm={CHOICES[decision]} close={close} submit={(reason) => decide({ domain, decision, reason, days })}>
      {!policyActive && <Notice tone="warn">No policy is active. The decision is recorded, and takes effect with one.</Notice>}
      {last && (
        <p className="text-muted">
          <LogText>{last.author}</LogText> {last.decision} them on <Time ms={last.atMs} />: <LogText>{last.reason}</LogText>
        </p>
      )}
      <div className="grid grid-cols-2 gap-3">
        <Field label="Decision">
          <Select value={decision} onChange={(event) => setDecision(event.target.value as Choice)}>
            {choices.map((choice) => (
              <option key={choice} value={choice}>
                {CHOICES[choice]}
              </option>
            ))}
          </Select>
        </Field>
        {decision !== "withdrawn" && (
          <Field label="Expires">
            <Select value={days ?? ""} onChange={(event) => setChosenDays(Number(event.target.value) || null)}>
              {EXPIRY_DAYS.map((count) => (
                <option key={count} value={count}>
                  in {counted(count, "day")}
                </option>
              ))}
              {decision === "refused" && <option value="">never</option>}
            </Select>
          </Field>
        )}
      </div>
    </ReasonForm>
  );
}
