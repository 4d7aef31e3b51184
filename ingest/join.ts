// Makes each request count once, by comparing a batch with what is stored:
//
//   1. A log that is read again in another time zone withdraws the events that it gave before.
//   2. A line that another run or source has logged too gets an identity of its own.
//   3. The records of one connection become its events.
//   4. A request that Squid logged in two formats keeps one event.
//
// A line that was simply stored before is left to the store, which knows it by its key.
import { distinct, groupBy } from "../lib/collections";
import type { EgressEvent, EventKey } from "../lib/event/event";
import { hash53 } from "../lib/event/hash";
import { MAX_JOIN_GAP_MS } from "../lib/event/normalise";
import type { EventFilter } from "../lib/filter/filter";
import { joinRecords } from "../lib/join/join";
import { endOf, mergeTwins, pairTwins } from "../lib/join/twins";
import type { EventStore } from "../lib/store/event-store";
import type { FileOrigin, RecordCounts } from "../lib/store/ledger";
import { scanAll } from "../lib/store/scan-all";
import { DAY_MS, dayOf, HOUR_MS, type Period, SECOND_MS } from "../lib/time/periods";
import type { ReadBatch } from "./read/read-log";
import { areDifferentLogs } from "./read/sources";

/** How far apart two time zones can be. */
const MAX_ZONE_SHIFT_MS = 26 * HOUR_MS;
/** Twins start this far apart at most, where both have a duration: one may include its TLS handshake. */
const TWIN_MARGIN_MS = 10 * SECOND_MS;

/** What a batch does to the stored events, and how its records count. */
export interface Change {
  remove: EventKey[];
  add: EgressEvent[];
  counts: RecordCounts;
}

/** Null where the batch must leave the store and the ledger as they are. */
export async function joinBatch(store: EventStore, batch: ReadBatch): Promise<Change | null> {
  const misplaced = batch.isRetimed ? await misplacedEvents(store, batch) : [];
  if (misplaced === null) return null;
  const withdrawn = [...(batch.supersedes?.events ?? []), ...misplaced];
  const { events, joinable } = await apartFromOtherLogs(store, batch);
  const partners = without(await partnersOf(store, joinable), withdrawn);
  const joined = joinRecords(joinable, partners);
  const { counts } = batch.segment;
  return withTwinsMerged(store, batch, {
    remove: [...withdrawn, ...joined.remove],
    add: events.concat(joined.add),
    counts: { ...counts, stored: counts.stored + joined.stored, merged: joined.merged, duplicate: joined.duplicate },
  });
}

/** The events that a batch's lines gave in another zone. Null where they were right after all, or may have been pruned. */
async function misplacedEvents(store: EventStore, batch: ReadBatch): Promise<EgressEvent[] | null> {
  const records = [...batch.events, ...batch.joinable];
  if (records.length === 0) return [];
  const span = spanOf(records, MAX_ZONE_SHIFT_MS);
  if ((await store.days()).some(({ day, frozen }) => frozen && day >= dayOf(span.fromMs) && day <= dayOf(span.toMs))) return null;

  const times = new Map(
    records.flatMap((record) => [record, ownIdentity(record)].map(({ fingerprint, timeMs }) => [fingerprint, timeMs])),
  );
  const isOwn = (event: EgressEvent) => !isOfOtherLog(event, batch);
  const earlier = (await scanAll(store, { scope: "all", ...span, fingerprints: [...times.keys()] })).filter(isOwn);
  if (earlier.length > 0 && earlier.every(({ fingerprint, timeMs }) => times.get(fingerprint) === timeMs)) return null;
  const absorbing = (await partnersOf(store, batch.joinable)).filter(
    (event) => isOwn(event) && event.details?.join?.absorbed?.some((fingerprint) => times.has(fingerprint)),
  );
  return [...earlier, ...without(absorbing, earlier)];
}

const loggedRun = ({ run, runEvidence }: EgressEvent) => (runEvidence === "flag" || runEvidence === "path" ? run : null);

function isOfOtherLog(event: EgressEvent, { identity }: ReadBatch): boolean {
  return areDifferentLogs({ path: event.sourceFile, source: event.source, run: loggedRun(event) }, identity);
}

/** The first log to bring a line keeps the line's own fingerprint, so that stored keys stay valid. */
function ownIdentity(event: EgressEvent): EgressEvent {
  return { ...event, fingerprint: hash53(JSON.stringify([event.fingerprint, event.source, loggedRun(event)])) };
}

async function apartFromOtherLogs(store: EventStore, batch: ReadBatch): Promise<Pick<ReadBatch, "events" | "joinable">> {
  const { identity, segment, otherLogs } = batch;
  const hasRivals = otherLogs.some((other) => other.format === segment.format && other.source !== identity.source);
  if (identity.run === null && (identity.source === null || !hasRivals)) return batch;
  const records = [...batch.events, ...batch.joinable];
  const equal = await storedAround(store, records, 0, { fingerprints: records.map(({ fingerprint }) => fingerprint) });
  const others = equal.filter((event) => isOfOtherLog(event, batch));
  const fingerprints = new Set(others.map(({ fingerprint }) => fingerprint));
  const connections = new Set(distinct(others.map(({ connection }) => connection)));
  const setApart = (event: EgressEvent) => {
    const { connection, fingerprint, source } = event;
    if (connection !== null && connections.has(connection))
      return { ...ownIdentity(event), connection: hash53(`${connection} ${source}`) };
    return fingerprints.has(fingerprint) ? ownIdentity(event) : event;
  };
  return { events: batch.events.map(setApart), joinable: batch.joinable.map(setApart) };
}

function partnersOf(store: EventStore, records: EgressEvent[]): Promise<EgressEvent[]> {
  return storedAround(store, records, MAX_JOIN_GAP_MS, { connections: distinct(records.map(({ connection }) => connection)) });
}

const isSquid = (format: string) => format.startsWith("squid-");
/** Tells apart the formats that one path has had. A container may write both to its standard output. */
const fieldsOf = ({ bytesSent, durationMs }: EgressEvent) => `${bytesSent === null} ${durationMs === null}`;

async function withTwinsMerged(store: EventStore, batch: ReadBatch, change: Change): Promise<Change> {
  const { segment, formats, identity, otherLogs } = batch;
  const isMixed = formats.filter(isSquid).length > 1;
  // The ledger does not say which custom format a log had.
  const mayHoldTwins = ({ format, path, source }: FileOrigin) =>
    isSquid(format) &&
    source === (identity.source ?? source) &&
    (isMixed || format !== segment.format || (format === "squid-custom" && path !== segment.path));
  const twinLogs = formats.some(isSquid) ? otherLogs.filter(mayHoldTwins) : [];
  const arriving = isMixed ? mergedAmongThemselves(change.add) : change.add;
  if (twinLogs.length === 0 && !isMixed) return change;

  const pairs = await storedTwins(store, arriving, twinLogs, change.remove);
  const remove = [...change.remove];
  const add = arriving.flatMap((event) => {
    const twin = pairs.get(event);
    const merged = twin ? mergeTwins(twin, event) : event;
    if (twin && merged !== twin) remove.push(twin);
    return merged === twin ? [] : [merged];
  });
  // A stored event that was joined again may find its twin only now, and then no arriving record stands for it.
  const moved = Math.min(pairs.size + change.add.length - arriving.length, change.counts.stored);
  return {
    remove,
    add,
    counts: { ...change.counts, stored: change.counts.stored - moved, merged: change.counts.merged + moved },
  };
}

function mergedAmongThemselves(events: EgressEvent[]): EgressEvent[] {
  return [...groupBy(events, fieldsOf).values()].reduce((kept, next) => {
    const pairs = pairTwins(next, kept, () => true);
    const merged = next.map((event) => mergeTwins(pairs.get(event) ?? event, event));
    return without(kept, [...pairs.values()]).concat(merged);
  }, []);
}

async function storedTwins(store: EventStore, arriving: EgressEvent[], logs: FileOrigin[], withdrawn: EventKey[]) {
  const paths = new Set(logs.map(({ path }) => path));
  const isOtherLog = (stored: EgressEvent, event: EgressEvent) =>
    paths.has(stored.sourceFile) && (stored.sourceFile !== event.sourceFile || fieldsOf(stored) !== fieldsOf(event));
  const filter = { sources: distinct(logs.map(({ source }) => source)), layers: ["proxy"] } as const;
  const near = without(await storedAround(store, arriving, TWIN_MARGIN_MS, filter), withdrawn);
  const fresh = without(arriving, near);
  const pairs = pairTwins(fresh, near, isOtherLog);

  // A line without a duration bears the time at which its request ended, and its twin may have begun long before.
  const late = fresh.filter((event) => event.durationMs === null && !pairs.has(event));
  const hosts = distinct(late.map(({ host }) => host));
  const far = await storedAround(store, late, DAY_MS, { ...filter, hosts, clients: distinct(late.map(({ client }) => client)) });
  return new Map([...pairs, ...pairTwins(late, without(far, [...near, ...withdrawn]), isOtherLog)]);
}

function spanOf(events: readonly EgressEvent[], marginMs: number): Period {
  const firstMs = events.reduce((first, { timeMs }) => Math.min(first, timeMs), Number.POSITIVE_INFINITY);
  const lastMs = events.reduce((last, event) => Math.max(last, endOf(event)), 0);
  return { fromMs: Math.max(0, firstMs - marginMs), toMs: lastMs + marginMs + 1 };
}

async function storedAround(store: EventStore, events: readonly EgressEvent[], marginMs: number, filter: EventFilter) {
  return events.length === 0 ? [] : scanAll(store, { ...filter, scope: "all", ...spanOf(events, marginMs) });
}

function without<Event extends EventKey>(events: Event[], keys: readonly EventKey[]): Event[] {
  if (keys.length === 0) return events;
  const unwanted = new Set(keys.map(({ timeMs, fingerprint }) => `${timeMs} ${fingerprint}`));
  return events.filter(({ timeMs, fingerprint }) => !unwanted.has(`${timeMs} ${fingerprint}`));
}
