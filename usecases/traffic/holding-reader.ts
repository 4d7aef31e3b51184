import { actorOf, compareKeys, type StoredEvent } from "../../lib/event/event";
import type { EventFilter } from "../../lib/filter/filter";
import { aggregateEvents } from "../../lib/store/aggregate-events";
import type { EventReader } from "../../lib/store/event-store";
import { scanPages } from "../../lib/store/scan-all";

/** Selects events that no rollup covers. */
export type HeldFilter = EventFilter & ({ shared: true } | { resources: readonly string[] });

/** More than this would take too much memory, so the store answers after all. */
const MAX_HELD_EVENTS = 50_000;
const PAGE_EVENTS = 25_000;

/** The lists of a filter that can be applied to events in hand. */
const LISTS = {
  destinations: (event) => event.destination,
  resources: (event) => event.resource,
  actors: actorOf,
  evals: (event) => event.eval,
  access: (event) => event.access,
  decisions: (event) => event.decision,
} satisfies Partial<Record<keyof EventFilter, (event: StoredEvent) => string | null>>;

/**
 * A reader that reads some events once, when first asked about them or a part of them, and from then on answers from memory.
 * A store would find each of them again for every question. It sees no later change, so make one for each page.
 */
export function holdingEvents(reader: EventReader, whole: HeldFilter, maxEvents = MAX_HELD_EVENTS): EventReader {
  let held: Promise<StoredEvent[] | null> | undefined;
  const selections = new Map<string, StoredEvent[]>();
  async function selected(filter: EventFilter): Promise<StoredEvent[] | undefined> {
    if (!liesWithin(filter, whole)) return undefined;
    held ??= readInHalves(reader, whole, maxEvents);
    const events = await held;
    if (!events) return undefined;
    const key = JSON.stringify(filter);
    const selection = selections.get(key) ?? narrowed(events, filter);
    selections.set(key, selection);
    return selection;
  }

  return {
    async aggregate(query) {
      const events = await selected(query.filter);
      return events ? aggregateEvents(events, query) : reader.aggregate(query);
    },
    async scan(query) {
      const { filter, after, newestFirst, limit } = query;
      const events = await selected(filter);
      if (!events) return reader.scan(query);
      const rest = after ? events.filter((event) => compareKeys(event, after) * (newestFirst ? -1 : 1) > 0) : events;
      return (newestFirst ? rest.toReversed() : rest).slice(0, limit);
    },
    histogram: (filter, measure) => reader.histogram(filter, measure),
    runs: (selection) => reader.runs(selection),
    days: () => reader.days(),
    files: () => reader.files(),
    remarks: (types) => reader.remarks(types),
    workers: () => reader.workers(),
  };
}

function liesWithin(part: EventFilter, whole: EventFilter): boolean {
  const names = Object.keys({ ...part, ...whole }) as (keyof EventFilter)[];
  return names.every((name) => {
    if (name === "fromMs") return (part.fromMs ?? 0) >= (whole.fromMs ?? 0);
    if (name === "toMs") return (part.toMs ?? Number.POSITIVE_INFINITY) <= (whole.toMs ?? Number.POSITIVE_INFINITY);
    if (!isList(name)) return JSON.stringify(part[name]) === JSON.stringify(whole[name]);
    const held: readonly string[] | undefined = whole[name];
    return !held || part[name]?.every((value) => held.includes(value)) === true;
  });
}

function isList(name: string): name is keyof typeof LISTS {
  return name in LISTS;
}

/** Two scans can be answered side by side. The events are often those of one day, so the cut need not be at a midnight. */
async function readInHalves(reader: EventReader, filter: EventFilter, maxEvents: number): Promise<StoredEvent[] | null> {
  const { fromMs, toMs } = filter;
  if (fromMs === undefined || toMs === undefined) return readAtMost(reader, filter, maxEvents);
  const middleMs = Math.floor((fromMs + toMs) / 2);
  const [earlier, later] = await Promise.all([
    readAtMost(reader, { ...filter, toMs: middleMs }, maxEvents),
    readAtMost(reader, { ...filter, fromMs: middleMs }, maxEvents),
  ]);
  return earlier && later && earlier.length + later.length < maxEvents ? earlier.concat(later) : null;
}

async function readAtMost(reader: EventReader, filter: EventFilter, maxEvents: number): Promise<StoredEvent[] | null> {
  let events: StoredEvent[] = [];
  for await (const page of scanPages(reader, filter, PAGE_EVENTS)) {
    events = events.concat(page);
    if (events.length >= maxEvents) return null;
  }
  return events;
}

function narrowed(events: readonly StoredEvent[], filter: EventFilter): StoredEvent[] {
  const { fromMs = 0, toMs = Number.POSITIVE_INFINITY } = filter;
  let kept = events.filter(({ timeMs }) => timeMs >= fromMs && timeMs < toMs);
  for (const [name, read] of Object.entries(LISTS)) {
    const list = filter[name as keyof typeof LISTS];
    if (!list) continue;
    const wanted = new Set<string | null>(list);
    kept = kept.filter((event) => wanted.has(read(event)));
  }
  return kept;
}
