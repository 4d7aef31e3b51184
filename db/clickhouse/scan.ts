import { eventColumns, type FieldWith } from "../../lib/event/columns";
import type { StoredEvent } from "../../lib/event/event";
import type { ScanQuery } from "../../lib/store/query";
import { type Snapshot, selectionOf } from "./conditions";
import { decodeEvent, READ_COLUMNS } from "./event-rows";
import { clip, eventsIn, type Stretch, stretchesOf } from "./event-search";
import { readRuns } from "./runs";
import { literal } from "./sql";

const FEWEST_EVENTS_PER_STEP = 4000;
const GROWTH = 8;
const RUN_FIELDS = eventColumns("run").map(({ field }) => field as FieldWith<{ part: "run" }>);

/** ClickHouse sorts all that a statement selects, however small its limit. So this looks at ever longer spans until the page is full. */
export async function scan(snapshot: Snapshot, query: ScanQuery): Promise<StoredEvent[]> {
  const { connection } = snapshot;
  const { limit, newestFirst = false, after } = query;
  const filter = { ...query.filter };
  if (after && newestFirst) filter.toMs = Math.min(after.timeMs + 1, filter.toMs ?? Number.POSITIVE_INFINITY);
  if (after && !newestFirst) filter.fromMs = Math.max(after.timeMs, filter.fromMs ?? 0);
  const behindCursor =
    after && `time_ms != ${literal(after.timeMs)} OR fingerprint ${newestFirst ? "<" : ">"} ${literal(after.fingerprint)}`;
  const direction = newestFirst ? "DESC" : "ASC";

  const selection = await selectionOf(snapshot, filter);
  const stretches = await stretchesOf(snapshot, selection);
  const events: StoredEvent[] = [];
  for (let step = Math.max(2 * limit, FEWEST_EVENTS_PER_STEP); stretches.length > 0 && events.length < limit; step *= GROWTH) {
    const rows = await connection.server.tuples(
      `SELECT ${READ_COLUMNS} FROM ${eventsIn(snapshot, selection, take(stretches, step, newestFirst), behindCursor).exactly}
       ORDER BY time_ms ${direction}, fingerprint ${direction} LIMIT ${literal(limit - events.length)}`,
    );
    for (const row of rows) events.push(decodeEvent(row));
  }

  const names = [...new Set(events.flatMap(({ run }) => run ?? []))];
  const runs = new Map((await readRuns(connection, { names })).map((info) => [info.run, info]));
  for (const event of events) {
    const run = event.run === null ? undefined : runs.get(event.run);
    if (run) for (const field of RUN_FIELDS) event[field] = run[field];
  }
  return events;
}

/** Removes about this many events' worth of time from one end of the stretches, and gives it in order. */
function take(stretches: Stretch[], events: number, fromEnd: boolean): Stretch[] {
  const taken: Stretch[] = [];
  for (let wanted = events; wanted > 0 && stretches.length > 0; ) {
    const stretch = (fromEnd ? stretches.pop() : stretches.shift()) as Stretch;
    const widthMs = Math.ceil((stretch.toMs - stretch.fromMs) * Math.min(1, wanted / stretch.events));
    const cutMs = fromEnd ? stretch.toMs - widthMs : stretch.fromMs + widthMs;
    const [earlier, later] = [clip(stretch, { toMs: cutMs }), clip(stretch, { fromMs: cutMs })];
    if (fromEnd) {
      taken.unshift(...later);
      stretches.push(...earlier);
    } else {
      taken.push(...earlier);
      stretches.unshift(...later);
    }
    wanted -= stretch.events;
  }
  return taken;
}
