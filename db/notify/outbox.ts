import { randomUUID } from "node:crypto";
import { and, eq, inArray, isNull, lte, sql } from "drizzle-orm";
import { type Message, renderBody } from "../../lib/notify/message";
import type { Topic, Webhook } from "../../lib/notify/settings";
import type { Database } from "../database";
import { isAmong } from "../is-among";
import { outbox } from "../schema/notifications";
import type { Workspace } from "../workspace";

export type QueuedMessage = typeof outbox.$inferSelect;

/** The messages of one topic for one receiver. */
export interface Queue {
  webhook: string;
  topic: Topic;
}

const IS_WAITING = and(isNull(outbox.deliveredMs), isNull(outbox.cancelledMs));

/** Call it inside the transaction that records the news. `reference` is the caller's own key, for `messagesAbout`. */
export function enqueue(
  { db, settings }: Pick<Workspace, "db" | "settings">,
  webhook: Webhook,
  reference: string,
  message: Message,
  nowMs: number,
  topic: Topic = "alerts",
): void {
  const body = renderBody(message, webhook, settings.notifications, nowMs);
  const to = { webhook: webhook.name, format: webhook.format, topic };
  db.insert(outbox)
    .values({ ...to, messageId: `msg_${randomUUID()}`, reference, body, queuedMs: nowMs, nextAttemptMs: nowMs })
    .run();
}

export function messagesAbout(db: Database, references: readonly string[]): QueuedMessage[] {
  return db.select().from(outbox).where(isAmong(outbox.reference, references)).orderBy(outbox.id).all();
}

export function findMessage(db: Database, id: number): QueuedMessage | undefined {
  return db.select().from(outbox).where(eq(outbox.id, id)).get();
}

/** Oldest first. */
export function waitingMessages(db: Database, topic?: Topic): QueuedMessage[] {
  const selection = and(IS_WAITING, topic && eq(outbox.topic, topic));
  return db.select().from(outbox).where(selection).orderBy(outbox.id).all();
}

/**
 * Takes the due message that was tried least, so that one that keeps failing cannot stand in the others' way, and hides it
 * from other senders until `leaseUntilMs`.
 */
export function claimNext(db: Database, queue: Queue, nowMs: number, leaseUntilMs: number): QueuedMessage | undefined {
  const next = db.select({ id: outbox.id }).from(outbox).where(dueBy(queue, nowMs)).orderBy(outbox.attempts, outbox.id).limit(1);
  // Looking first keeps an idle sender from taking the write lock.
  if (!next.get()) return undefined;
  return db
    .update(outbox)
    .set({ attempts: sql`${outbox.attempts} + 1`, nextAttemptMs: leaseUntilMs })
    .where(inArray(outbox.id, next))
    .returning()
    .get();
}

export function markDelivered(db: Database, id: number, nowMs: number): void {
  db.update(outbox).set({ deliveredMs: nowMs, lastError: null }).where(eq(outbox.id, id)).run();
}

export function markFailed(db: Database, id: number, error: string, retryMs: number): void {
  db.update(outbox).set({ lastError: error, nextAttemptMs: retryMs }).where(undelivered(id)).run();
}

export function postpone(db: Database, queue: Queue, untilMs: number): void {
  db.update(outbox).set({ nextAttemptMs: untilMs }).where(dueBy(queue, untilMs)).run();
}

/** Revives a cancelled message too. */
export function makeDue(db: Database, id: number, nowMs: number): void {
  db.update(outbox).set({ nextAttemptMs: nowMs, cancelledMs: null, cancelledBy: null }).where(undelivered(id)).run();
}

export function cancelMessages(db: Database, ids: number[], author: string, nowMs: number): void {
  db.update(outbox)
    .set({ cancelledMs: nowMs, cancelledBy: author })
    .where(and(IS_WAITING, inArray(outbox.id, ids)))
    .run();
}

/** Replaces messages that say the same by one for each of these receivers, due now and with no attempts yet. */
export function readdress(db: Database, messages: QueuedMessage[], webhooks: string[], nowMs: number): void {
  const [message] = messages;
  if (!message || webhooks.length === 0) return;
  const fresh = { ...message, id: undefined, attempts: 0, lastError: null, nextAttemptMs: nowMs };
  const copies = webhooks.map((webhook) => ({ ...fresh, webhook }));
  db.insert(outbox).values(copies).run();
  for (const { id } of messages) db.delete(outbox).where(eq(outbox.id, id)).run();
}

function undelivered(id: number) {
  return and(eq(outbox.id, id), isNull(outbox.deliveredMs));
}

function dueBy({ webhook, topic }: Queue, timeMs: number) {
  return and(IS_WAITING, eq(outbox.webhook, webhook), eq(outbox.topic, topic), lte(outbox.nextAttemptMs, timeMs));
}
