// Sends what waits in the outbox. Any number of processes and passes may do so at once, since each message is leased to one.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  claimNext,
  markDelivered,
  markFailed,
  messagesAbout,
  postpone,
  readdress,
  waitingMessages,
} from "../../db/notify/outbox";
import { inTransaction } from "../../db/transaction";
import type { Workspace } from "../../db/workspace";
import { groupBy } from "../../lib/collections";
import { InputError, messageOf } from "../../lib/errors";
import { renderBody } from "../../lib/notify/message";
import { type NotificationSettings, TOPICS, type Topic, type Webhook, webhooksFor } from "../../lib/notify/settings";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../lib/time/periods";
import { post } from "./post";

const TIMEOUT_MS = 10 * SECOND_MS;
/** A process that dies while sending leaves its message to the others after this long. */
const LEASE_MS = MINUTE_MS;
const FIRST_RETRY_MS = 5 * SECOND_MS;
const LONGEST_RETRY_MS = 15 * MINUTE_MS;
const LONGEST_RETRY_AFTER_MS = HOUR_MS;
/** Slack allows one message a second, and short bursts. The rest of a backlog goes in later passes. */
const MESSAGES_PER_PASS = { slack: 6, json: 50 };
/** Alerts go one by one, to keep their order. A stop that hangs must not hold up the next. */
const SENT_AT_ONCE = { alerts: 1, run_stops: 8 };
const TEST_MESSAGE = { type: "test", data: {}, title: "A test message from Egresscope", lines: [], path: "/alerts" };

export interface DeliveryReport {
  delivered: number;
  failures: { webhook: string; error: string }[];
}

interface Pass {
  topics?: readonly Topic[];
  timeoutMs?: number;
}

/** Sends the messages that are due. A failed one stays queued until it is delivered or cancelled, so a receiver may see one twice. */
export async function deliverOutbox(workspace: Workspace, nowMs: number, pass: Pass = {}): Promise<DeliveryReport> {
  const { db, settings } = workspace;
  const { topics = TOPICS, timeoutMs = TIMEOUT_MS } = pass;
  const startedMs = performance.now();
  const clock = () => nowMs + Math.floor(performance.now() - startedMs);
  const report: DeliveryReport = { delivered: 0, failures: [] };

  async function drain(webhook: Webhook, topic: Topic): Promise<void> {
    const queue = { webhook: webhook.name, topic };
    let room = MESSAGES_PER_PASS[webhook.format];
    const sendInTurn = async () => {
      while (room > 0 && clock() - nowMs <= timeoutMs) {
        const message = claimNext(db, queue, clock(), clock() + LEASE_MS);
        if (!message) return;
        room--;
        const failure = await post(webhook, message, clock(), timeoutMs);
        if (!failure) {
          markDelivered(db, message.id, clock());
          report.delivered++;
          continue;
        }
        const retryMs = clock() + retryDelayMs(message.attempts, failure.retryAfterMs);
        markFailed(db, message.id, failure.error, retryMs);
        report.failures.push({ webhook: webhook.name, error: failure.error });
        if (failure.wantsPause && topic === "alerts") postpone(db, queue, retryMs);
      }
    };
    await Promise.all(Array.from({ length: SENT_AT_ONCE[topic] }, sendInTurn));
  }

  followRenamedWebhooks(workspace, nowMs);
  await Promise.all(
    topics.flatMap((topic) => webhooksFor(settings.notifications, topic).map((webhook) => drain(webhook, topic))),
  );
  return report;
}

function retryDelayMs(attempts: number, retryAfterMs = 0): number {
  const backoffMs = Math.min(FIRST_RETRY_MS * 2 ** (attempts - 1), LONGEST_RETRY_MS);
  return Math.max(backoffMs, Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS));
}

/**
 * A stop that waits for a webhook which is gone goes to those of the same format that have not had it. Alerts need no such help,
 * because a new name is told of all that is open.
 */
function followRenamedWebhooks({ db, settings }: Workspace, nowMs: number): void {
  const receivers = webhooksFor(settings.notifications, "run_stops");
  const moves = () => {
    const stranded = waitingMessages(db, "run_stops").filter(({ webhook }) => !receivers.some(({ name }) => name === webhook));
    return [...groupBy(stranded, ({ reference, format }) => `${format} ${reference}`).values()].flatMap((messages) => {
      const { reference = "", format } = messages[0] ?? {};
      const told = messagesAbout(db, [reference]).map(({ webhook }) => webhook);
      const heirs = receivers.filter((receiver) => receiver.format === format && !told.includes(receiver.name));
      return heirs.length > 0 ? [{ messages, heirs: heirs.map(({ name }) => name) }] : [];
    });
  };
  if (receivers.length === 0 || moves().length === 0) return;
  inTransaction(db, () => {
    for (const { messages, heirs } of moves()) readdress(db, messages, heirs, nowMs);
  });
}

/**
 * The web server sends stops itself, because the worker may be busy with an import for hours. A pass starts every second,
 * whether or not the last has its answers.
 */
export async function keepSendingStops(workspace: Workspace, say: (message: string) => void, stop: AbortSignal): Promise<void> {
  const passes = new Set<Promise<unknown>>();
  while (!stop.aborted) {
    const pass = deliverOutbox(workspace, Date.now(), { topics: ["run_stops"] })
      .then(({ failures }) => {
        for (const { webhook, error } of failures) say(`Webhook ${webhook} failed and will be tried again: ${error}`);
      })
      .catch((error: unknown) => say(`Cannot send stops: ${messageOf(error)}`))
      .finally(() => passes.delete(pass));
    passes.add(pass);
    await sleep(SECOND_MS, null, { signal: stop }).catch(() => {});
  }
  await Promise.all(passes);
}

/** Gives each webhook's error, or null where the message arrived. */
export async function testWebhooks(settings: NotificationSettings): Promise<{ webhook: string; error: string | null }[]> {
  if (settings.webhooks.length === 0) throw new InputError("No webhook is configured under notifications.webhooks.");
  return Promise.all(
    settings.webhooks.map(async (webhook) => {
      const body = renderBody(TEST_MESSAGE, webhook, settings, Date.now());
      const failure = await post(webhook, { messageId: `msg_${randomUUID()}`, body }, Date.now(), TIMEOUT_MS);
      return { webhook: webhook.name, error: failure?.error ?? null };
    }),
  );
}
