"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import type { ActionResult } from "../../lib/action-result";
import { type Delivery, describeDelivery } from "../../lib/notify/delivery";
import type { StoppedRun } from "../../lib/policy/run-stop";
import { printable, shorten } from "../../lib/text/printable";
import { SECOND_MS } from "../../lib/time/periods";
import { Badge, type Tone } from "../ui/badge";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { LogText } from "../ui/log-text";
import { Notice } from "../ui/notice";
import { Facts } from "../ui/stat";
import { Time } from "../ui/values";
import { ReasonForm } from "./reason-form";
import { useAction } from "./use-action";

const POLL_MS = 3 * SECOND_MS;

type OrderAction = (request: { run: string; reason: string; alertId: string | null }) => Promise<ActionResult<void>>;

type MessageAction = (id: number) => Promise<ActionResult<void>>;

interface StopActions {
  stop: OrderAction;
  release: OrderAction;
  retry: MessageAction;
  cancel: MessageAction;
}

interface StopRunProps {
  run: string;
  alertId: string | null;
  stop: StoppedRun | null;
  /** The names of the webhooks that are told of a stop. */
  receivers: string[];
  /** Absent for a viewer. */
  actions?: StopActions;
  small?: boolean;
}

export function StopRunControl({ run, alertId, stop, receivers, actions, small }: StopRunProps) {
  const [open, setOpen] = useState(false);
  useRefreshWhile(stop?.deliveries.some(({ state }) => state === "sending" || state === "failing"));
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
          <StopDetails stop={stop} receivers={receivers} actions={actions} close={close} />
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

/** The first of these that any message has stands for the stop. */
const STATUSES: { state: Delivery["state"]; tone: Tone; label: string }[] = [
  { state: "failing", tone: "danger", label: "not delivered" },
  { state: "no_receiver", tone: "danger", label: "not delivered" },
  { state: "sending", tone: "warn", label: "sending" },
  { state: "cancelled", tone: "warn", label: "message cancelled" },
  { state: "delivered", tone: "ok", label: "delivered" },
];

function statusOf(deliveries: Delivery[]): { tone: Tone; label: string } {
  return (
    STATUSES.find(({ state }) => deliveries.some((delivery) => delivery.state === state)) ?? { tone: "warn", label: "no webhook" }
  );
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

interface StopDetailsProps extends Pick<StopRunProps, "receivers" | "actions"> {
  stop: StoppedRun;
  close: () => void;
}

function StopDetails({ stop, receivers, actions, close }: StopDetailsProps) {
  const [releasing, setReleasing] = useState(false);
  const { run, pending, fault } = useAction();
  if (actions && releasing) {
    return (
      <ReasonForm
        confirm="Release run"
        close={close}
        submit={(reason) => actions.release({ run: stop.run, reason, alertId: null })}
      >
        <p>
          This takes the run off the deny-list, and cancels any message that is not delivered yet. It does not restart the run.
        </p>
      </ReasonForm>
    );
  }

  const button = (label: string, webhook: string, action: (actions: StopActions) => Promise<ActionResult<void>>) =>
    actions && (
      <Button
        small
        disabled={pending}
        aria-label={`${label}: ${webhook}`}
        onClick={() =>
          run(
            () => action(actions),
            () => {},
          )
        }
      >
        {label}
      </Button>
    );
  const told = stop.deliveries.map((delivery) => {
    const { id, webhook, state } = delivery;
    const { text, timeMs } = describeDelivery(delivery);
    const canRetry = (state === "failing" || state === "cancelled") && receivers.includes(webhook);
    const canCancel = state !== "delivered" && state !== "cancelled";
    return messageFact(
      webhook,
      <>
        <LogText>{text}</LogText> {timeMs !== null && <Time ms={timeMs} />}
      </>,
      <>
        {canRetry && button("Retry now", webhook, ({ retry }) => retry(id))}
        {canCancel && button("Cancel message", webhook, ({ cancel }) => cancel(id))}
      </>,
    );
  });
  const untold = receivers
    .filter((name) => !stop.deliveries.some(({ webhook }) => webhook === name))
    .map((name) =>
      messageFact(
        name,
        "Not told: it was configured later.",
        button("Send now", name, (given) => given.stop(stop)),
      ),
    );
  const messages = [...told, ...untold];
  return (
    <div className="flex flex-col gap-3">
      <Facts
        facts={[
          ["Stopped by", <LogText key="author">{stop.author}</LogText>],
          ["When", <Time key="time" ms={stop.atMs} />],
          ["Reason", <LogText key="reason">{stop.reason}</LogText>],
          ...(messages.length > 0 ? messages : [["Webhook", "None was configured, so the harness was not told."] as const]),
        ]}
      />
      {fault && <Notice tone="danger">{fault}</Notice>}
      <p className="text-muted">
        Squid refuses this run's new requests once the rules are exported and loaded. It does not close tunnels that are already
        open.
      </p>
      {actions && (
        <Button className="self-end" onClick={() => setReleasing(true)}>
          Release from the deny-list
        </Button>
      )}
    </div>
  );
}

function messageFact(webhook: string, fate: ReactNode, buttons: ReactNode) {
  const value = (
    <>
      <p>{fate}</p>
      <div className="mt-1.5 flex flex-wrap gap-2 empty:hidden">{buttons}</div>
    </>
  );
  return [`Webhook ${webhook}`, value] as const;
}
