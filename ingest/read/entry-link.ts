import { REMEMBERED } from "../../lib/event/entries";
import type { Endpoint, Outcome, PackedEvents, Sender } from "../../lib/event/packed-events";

/** Each entry's number among those sent so far, and the entries that are sent for the first time. */
interface SentEntries<Entry> {
  startsAfresh: boolean;
  numbers: Int32Array;
  added: Entry[];
}

export type SentEvents = Omit<PackedEvents, "senders" | "endpoints" | "outcomes"> & {
  senders: SentEntries<Sender>;
  endpoints: SentEntries<Endpoint>;
  outcomes: SentEntries<Outcome>;
};

function entrySender<Entry>(maxEntries: number): (entries: Entry[]) => SentEntries<Entry> {
  const sent = new Map<Entry, number>();
  return (entries) => {
    const startsAfresh = sent.size > maxEntries;
    if (startsAfresh) sent.clear();
    const added = entries.filter((entry) => !sent.has(entry) && sent.set(entry, sent.size));
    return { startsAfresh, numbers: new Int32Array(entries.map((entry) => sent.get(entry) as number)), added };
  };
}

function entryReceiver<Entry>(): (entries: SentEntries<Entry>) => Entry[] {
  let received: Entry[] = [];
  return ({ startsAfresh, numbers, added }) => {
    if (startsAfresh) received = [];
    for (const entry of added) received.push(entry);
    const entries: Entry[] = [];
    for (const number of numbers) entries.push(received[number] as Entry);
    return entries;
  };
}

/** Sends each entry to another thread once. Every batch must reach that thread's `eventReceiver`, in order. */
export function eventSender(): (events: PackedEvents) => SentEvents {
  const senders = entrySender<Sender>(REMEMBERED.senders);
  const endpoints = entrySender<Endpoint>(REMEMBERED.endpoints);
  const outcomes = entrySender<Outcome>(REMEMBERED.outcomes);
  return (events) => ({
    ...events,
    senders: senders(events.senders),
    endpoints: endpoints(events.endpoints),
    outcomes: outcomes(events.outcomes),
  });
}

export function eventReceiver(): (events: SentEvents) => PackedEvents {
  const [senders, endpoints, outcomes] = [entryReceiver<Sender>(), entryReceiver<Endpoint>(), entryReceiver<Outcome>()];
  return (events) => ({
    ...events,
    senders: senders(events.senders),
    endpoints: endpoints(events.endpoints),
    outcomes: outcomes(events.outcomes),
  });
}
