import { randomUUID } from "node:crypto";
import { and, count, eq, inArray, isNull, lte, max, min, sql } from "drizzle-orm";
import { type Message, renderBody } from "../../lib/notify/message";
import { type Topic, type Webhook, webhooksFor } from "../../lib/notify/settings";
import { isAmong } from "../is-among";
import { outbox } from "../schema/notifications";
import type { Workspace } from "../workspace";

type Outbox = Pick<Workspace, "db" | "settings">;
export type QueuedMessage = typeof outbox.$inferSelect;

/** How one message to one receiver stands. It is retried until `deliveredMs` is set. */
export type Delivery = Pick<QueuedMessage, "reference" | "webhook" | "attempts" | "nextAttemptMs" | "deliveredMs" | "lastError">;

/**
 * Queues a message for every receiver of a topic, and says how many there are. Call it inside the transaction that records
 * the news. `reference` is the caller's own key, for `deliveriesOf`.
 */
export function publish(workspace: Outbox, topic: Topic, reference: string, message: Message, nowMs: number): number {
  const webhooks = webhooksFor(workspace.settings.notifications, topic);
  for (const webhook of webhooks) enqueue(workspace, webhook, reference, message, nowMs);
  return webhooks.length;
}

export function enqueue({ db, settings }: Outbox, webhook: Webhook, reference: string, message: Message, nowMs: number): void {
  const body = renderBody(message, webhook, settings.notifications, nowMs);
  db.insert(outbox)
    .values({ messageId: `msg_${randomUUID()}`, webhook: webhook.name, reference, body, queuedMs: nowMs, nextAttemptMs: nowMs })
    .run();
}

export function deliveriesOf({ db }: Pick<Workspace, "db">, references: readonly string[]): Delivery[] {
  const { reference, webhook, attempts, nextAttemptMs, deliveredMs, lastError } = outbox;
  return db
    .select({ reference, webhook, attempts, nextAttemptMs, deliveredMs, lastError })
    .from(outbox)
    .where(isAmong(outbox.reference, references))
    .orderBy(outbox.id)
    .all();
}

/** The configured receivers that have messages waiting after a failed attempt. */
export function failingWebhooks({ db, settings }: Outbox) {
  const names = settings.notifications.webhooks.map(({ name }) => name);
  return db
    .select({ webhook: outbox.webhook, waiting: count(), sinceMs: min(outbox.queuedMs), error: max(outbox.lastError) })
    .from(outbox)
    .where(and(isNull(outbox.deliveredMs), inArray(outbox.webhook, names)))
    .groupBy(outbox.webhook)
    .all()
    .filter(({ error }) => error !== null);
}

/** Takes a receiver's oldest due message, and hides it from other processes until `leaseUntilMs`. */
export function claimNext({ db }: Outbox, webhook: string, nowMs: number, leaseUntilMs: number): QueuedMessage | undefined {
  const isDue = and(waitingFor(webhook), lte(outbox.nextAttemptMs, nowMs));
  const oldest = db.select({ id: outbox.id }).from(outbox).where(isDue).orderBy(outbox.id).limit(1);
  // Looking first keeps an idle follow loop from taking the write lock.
  if (!oldest.get()) return undefined;
  return db
    .update(outbox)
    .set({ attempts: sql`${outbox.attempts} + 1`, nextAttemptMs: leaseUntilMs })
    .where(inArray(outbox.id, oldest))
    .returning()
    .get();
}

export function markDelivered({ db }: Outbox, id: number, nowMs: number): void {
  db.update(outbox).set({ deliveredMs: nowMs, lastError: null }).where(eq(outbox.id, id)).run();
}

export function markFailed({ db }: Outbox, id: number, error: string, retryMs: number): void {
  db.update(outbox)
    .set({ lastError: error, nextAttemptMs: retryMs })
    .where(and(eq(outbox.id, id), isNull(outbox.deliveredMs)))
    .run();
}

/** Holds back all that waits for a receiver that is down, which also keeps those messages in order. */
export function postpone({ db }: Outbox, webhook: string, error: string, retryMs: number): void {
  db.update(outbox)
    .set({ lastError: error, nextAttemptMs: retryMs })
    .where(and(waitingFor(webhook), lte(outbox.nextAttemptMs, retryMs)))
    .run();
}

function waitingFor(webhook: string) {
  return and(isNull(outbox.deliveredMs), eq(outbox.webhook, webhook));
}
