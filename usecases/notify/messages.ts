import { cancelMessages, findMessage, makeDue, waitingMessages } from "../../db/notify/outbox";
import type { Workspace } from "../../db/workspace";
import { groupBy } from "../../lib/collections";
import { InputError } from "../../lib/errors";
import { type Delivery, deliveryOf } from "../../lib/notify/delivery";

type Outbox = Pick<Workspace, "db" | "settings">;

/** The messages that are neither delivered nor cancelled, oldest first. */
export function undeliveredMessages({ db, settings }: Outbox): (Delivery & { reference: string })[] {
  return waitingMessages(db).map((message) => ({ ...deliveryOf(message, settings.notifications), reference: message.reference }));
}

/** The receivers that something waits for after a failed attempt, each with the error of its newest such message. */
export function failingWebhooks(workspace: Outbox): { webhook: string; waiting: number; error: string }[] {
  return [...groupBy(undeliveredMessages(workspace), ({ webhook }) => webhook)].flatMap(([webhook, messages]) => {
    const error = messages.findLast(({ state }) => state === "failing")?.lastError;
    return error ? [{ webhook, waiting: messages.length, error }] : [];
  });
}

/** Makes a failing or cancelled message due now. */
export function retryMessage(workspace: Outbox, id: number, nowMs: number): void {
  requireUndelivered(workspace, id);
  makeDue(workspace.db, id, nowMs);
}

export function cancelMessage(workspace: Outbox, id: number, author: string, nowMs: number): void {
  requireUndelivered(workspace, id);
  cancelMessages(workspace.db, [id], author, nowMs);
}

function requireUndelivered({ db }: Outbox, id: number): void {
  const message = findMessage(db, id);
  if (!message) throw new InputError(`There is no message ${id}.`);
  if (message.deliveredMs !== null) throw new InputError("That message has been delivered already.");
}
