import { counted } from "../text/printable";
import { type NotificationSettings, type Topic, webhooksFor } from "./settings";

/** What has happened to one message for one receiver. Its attempts and its error are its own, and never another message's. */
interface DeliveryRecord {
  id: number;
  webhook: string;
  topic: Topic;
  attempts: number;
  lastError: string | null;
  nextAttemptMs: number;
  deliveredMs: number | null;
  cancelledMs: number | null;
  cancelledBy: string | null;
}

export interface Delivery extends DeliveryRecord {
  /** `no_receiver` waits for a webhook that the configuration no longer has. */
  state: "sending" | "failing" | "no_receiver" | "delivered" | "cancelled";
}

export function deliveryOf(record: DeliveryRecord, settings: NotificationSettings): Delivery {
  const { id, webhook, topic, attempts, lastError, nextAttemptMs, deliveredMs, cancelledMs, cancelledBy } = record;
  const state = stateOf(record, settings);
  return { id, webhook, topic, attempts, lastError, nextAttemptMs, deliveredMs, cancelledMs, cancelledBy, state };
}

function stateOf(record: DeliveryRecord, settings: NotificationSettings): Delivery["state"] {
  // A message that was under way when it was cancelled may still have arrived.
  if (record.deliveredMs !== null) return "delivered";
  if (record.cancelledMs !== null) return "cancelled";
  if (!webhooksFor(settings, record.topic).some(({ name }) => name === record.webhook)) return "no_receiver";
  return record.lastError === null ? "sending" : "failing";
}

/** A sentence that ends where the time of `timeMs`, if any, is to be written. */
export function describeDelivery(delivery: Delivery): { text: string; timeMs: number | null } {
  const { state, attempts, lastError } = delivery;
  if (state === "delivered") return { text: "Delivered on", timeMs: delivery.deliveredMs };
  if (state === "cancelled") return { text: `Cancelled by ${delivery.cancelledBy} on`, timeMs: delivery.cancelledMs };
  if (state === "no_receiver") return { text: "Not delivered: this webhook is no longer configured for it.", timeMs: null };
  if (state === "sending") return { text: attempts === 0 ? "Queued." : "Sent, and waiting for the answer.", timeMs: null };
  return {
    text: `Not delivered after ${counted(attempts, "attempt")}: ${lastError}. Next attempt:`,
    timeMs: delivery.nextAttemptMs,
  };
}
