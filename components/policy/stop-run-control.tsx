"use client";

import { useRouter } from "next/navigation";
import { useEffect, useState } from "react";
import type { ActionResult } from "../../lib/action-result";
import type { StopDelivery, StoppedRun } from "../../lib/policy/run-stop";
import { counted, printable, shorten } from "../../lib/text/printable";
import { SECOND_MS } from "../../lib/time/periods";
import { Badge, type Tone } from "../ui/badge";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { LogText } from "../ui/log-text";
import { Notice } from "../ui/notice";
import { Facts } from "../ui/stat";
import { Time } from "../ui/values";
import { ReasonForm } from "./reason-form";

const POLL_MS = 3 * SECOND_MS;

type OrderAction = (request: { run: string; reason: string; alertId: string | null }) => Promise<ActionResult<void>>;

interface StopRunProps {
  run: string;
  alertId: string | null;
  stop: StoppedRun | null;
  /** The names of the webhooks that are told of a stop. */
  receivers: string[];
  /** Absent for a viewer. */
  actions?: { stop: OrderAction; release: OrderAction };
  small?: boolean;
}

export function StopRunControl({ run, alertId, stop, receivers, actions, small }: StopRunProps) {
  const [open, setOpen] = useState(false);
  useRefreshWhile(stop?.deliveries.some((delivery) => delivery.deliveredMs === null && receivers.includes(delivery.webhook)));
  if (!stop && !actions) return null;

  const name = shorten(printable(run), 80);
  const close = () => setOpen(false);
  const status = stop && statusOf(stop.deliveries);
  return (
    <span className="inline-flex items-center justify-end gap-x-2 gap-y-1 max-sm:flex-wrap">
      <span role="status" className="empty:hidden">
        {status && <Badge tone={status.tone}>stopped · {status.label}</Badge>}
      </span>
      <Button
        small={small}
        variant={stop ? "secondary" : "danger"}
        aria-label={stop ? `Details of the stop of ${name}` : `Stop run ${name}`}
        onClick={() => setOpen(true)}
      >
        {stop ? "Details" : "Stop run"}
      </Button>
      <Dialog open={open} onOpenChange={setOpen} title={stop ? `${name} is stopped` : `Stop ${name}?`}>
        {stop ? (
          <StopDetails stop={stop} release={actions?.release} close={close} />
        ) : (
          actions && (
            <ReasonForm
              confirm="Stop run"
              variant="danger"
              close={close}
              submit={(reason) => actions.stop({ run, reason, alertId })}
            >
              <Consequences receivers={receivers} />
            </ReasonForm>
          )
        )}
      </Dialog>
    </span>
  );
}

function useRefreshWhile(waiting = false): void {
  const router = useRouter();
  useEffect(() => {
    if (!waiting) return;
    const timer = setInterval(() => document.hidden || router.refresh(), POLL_MS);
    return () => clearInterval(timer);
  }, [waiting, router]);
}

function statusOf(deliveries: StopDelivery[]): { tone: Tone; label: string } {
  const waiting = deliveries.filter((delivery) => delivery.deliveredMs === null);
  if (deliveries.length === 0) return { tone: "warn", label: "no webhook" };
  if (waiting.length === 0) return { tone: "ok", label: "delivered" };
  return waiting.some((delivery) => delivery.lastError)
    ? { tone: "danger", label: "not delivered" }
    : { tone: "warn", label: "sending" };
}

function Consequences({ receivers }: { receivers: string[] }) {
  return (
    <>
      <ul className="flex list-disc flex-col gap-1 pl-5">
        {receivers.length > 0 && <li>A webhook goes to {receivers.join(", ")}, asking to end the run.</li>}
        <li>The run joins the deny-list. Squid refuses its new requests once the rules are exported and loaded again.</li>
        <li className="font-medium">Squid does not close tunnels that are already open. Only ending the run does.</li>
      </ul>
      {receivers.length === 0 && (
        <Notice tone="warn" title="Your harness will not be told.">
          No webhook is configured with <code>send: [run_stops]</code>, so end the run there yourself.
        </Notice>
      )}
    </>
  );
}

function StopDetails({ stop, release, close }: { stop: StoppedRun; release?: OrderAction; close: () => void }) {
  const [releasing, setReleasing] = useState(false);
  if (release && releasing) {
    return (
      <ReasonForm confirm="Release run" close={close} submit={(reason) => release({ run: stop.run, reason, alertId: null })}>
        <p>This takes the run off the deny-list. It neither restarts the run nor recalls a webhook.</p>
      </ReasonForm>
    );
  }
  const deliveries = stop.deliveries.map((delivery) => [`Webhook ${delivery.webhook}`, deliveryText(delivery)] as const);
  return (
    <div className="flex flex-col gap-3">
      <Facts
        facts={[
          ["Stopped by", <LogText key="author">{stop.author}</LogText>],
          ["When", <Time key="time" ms={stop.atMs} />],
          ["Reason", <LogText key="reason">{stop.reason}</LogText>],
          ...(deliveries.length > 0 ? deliveries : [["Webhook", "None was configured, so the harness was not told."] as const]),
        ]}
      />
      <p className="text-muted">
        Squid refuses this run's new requests once the rules are exported and loaded. It does not close tunnels that are already
        open.
      </p>
      {release && (
        <Button className="self-end" onClick={() => setReleasing(true)}>
          Release from the deny-list
        </Button>
      )}
    </div>
  );
}

function deliveryText({ deliveredMs, lastError, attempts, nextAttemptMs }: StopDelivery) {
  if (deliveredMs === null && !lastError) return "Queued.";
  return (
    <>
      {deliveredMs === null
        ? `Not delivered after ${counted(attempts, "attempt")}: ${lastError}. Next attempt: `
        : "Delivered on "}
      <Time ms={deliveredMs ?? nextAttemptMs} />
    </>
  );
}
