import type { EventFilter } from "../../../lib/filter/filter";
import type { ScanQuery } from "../../../lib/store/query";
import { HOUR_MS, MINUTE_MS, type Period, periodOfDays } from "../../../lib/time/periods";
import type { Connection } from "../connection";
import { EVENT_JOINS } from "../layout";
import { allOf, Bindings, joinsFor } from "../statement";
import { dayRange, periodOf, resolveFilter } from "./conditions";
import { EVENT_ROW_COLUMNS, type EventRow, type EventRows, withEntries } from "./decode-events";
import { eventConditions, eventsWithin, indexedEvents, isIndexed, stretchesByDay } from "./event-rows";

/** One page of events. It reads ever larger parts of the period in order, until it has enough. */
export function scan(connection: Connection, query: ScanQuery): EventRows {
  const { after, limit, newestFirst = false } = query;
  const period = periodOf(query.filter);
  if (after && newestFirst) period.toMs = Math.min(period.toMs, after.timeMs + 1);
  else if (after) period.fromMs = Math.max(period.fromMs, after.timeMs);
  const filter = resolveFilter(connection, { ...query.filter, ...period });

  const common = new Bindings();
  const where = allOf([
    eventConditions(connection, filter, common),
    after &&
      `(+t.time_ms, +t.fingerprint) ${newestFirst ? "<" : ">"} (${common.value(after.timeMs)}, ${common.value(after.fingerprint)})`,
  ]);
  const direction = newestFirst ? "DESC" : "ASC";
  const keys = filter.written ? "found" : "t";
  const rows: EventRow[] = [];
  for (const part of (isIndexed(filter) ? indexedParts : stretchedParts)(connection, filter, newestFirst)) {
    const bind = common.fork();
    const sql = `(SELECT t.* FROM ${part(bind)} ${joinsFor(EVENT_JOINS, where)} WHERE ${where}
      ORDER BY ${keys}.time_ms ${direction}, ${keys}.fingerprint ${direction} ${bind.limit(limit - rows.length)})`;
    connection.each<EventRow>(EVENT_ROW_COLUMNS, sql, bind.values, (...row) => rows.push(row));
    if (rows.length >= limit) break;
  }
  return withEntries(connection, rows);
}

/** Gives the tables of some events `t`. A scan reads its parts in order until it has enough. */
type Part = (bind: Bindings) => string;

/** Most pages end within a day, and a rare destination's whole history is best read at once. */
const PART_GROWTH = 4;
const MAX_STRETCHES_IN_PART = 500;
const LONG_STRETCH_MS = 45 * MINUTE_MS;

function* stretchedParts(connection: Connection, filter: EventFilter, newestFirst: boolean): Generator<Part> {
  let short: Period[] = [];
  let [days, daysInPart] = [0, 1];
  function* flush(): Generator<Part> {
    const stretches = short;
    if (stretches.length > 0) yield (bind) => eventsWithin(stretches, bind);
    [short, days, daysInPart] = [[], 0, daysInPart * PART_GROWTH];
  }
  for (const stretches of stretchesByDay(connection, filter, newestFirst)) {
    for (const stretch of stretches) {
      if (stretch.toMs - stretch.fromMs < LONG_STRETCH_MS) {
        short.push(stretch);
        continue;
      }
      // A long stretch is read in key order and can stop at the limit, whereas short ones are read together and then sorted.
      yield* flush();
      yield (bind) =>
        `(SELECT * FROM event_rows WHERE time_ms >= ${bind.value(stretch.fromMs)} AND time_ms < ${bind.value(stretch.toMs)}) t`;
    }
    if (++days >= daysInPart || short.length > MAX_STRETCHES_IN_PART) yield* flush();
  }
  yield* flush();
}

function* indexedParts(connection: Connection, filter: EventFilter, newestFirst: boolean): Generator<Part> {
  const days = connection.column<number>("SELECT day FROM days WHERE day BETWEEN ? AND ? ORDER BY day", dayRange(filter));
  if (days[0] === undefined) return;
  const [asked, stored] = [periodOf(filter), periodOfDays(days[0], days.at(-1))];
  let [fromMs, toMs] = [Math.max(asked.fromMs, stored.fromMs), Math.min(asked.toMs, stored.toMs)];
  // Written events are not kept in time order within a day. Sorting ever longer stretches of them sorts not many more than a page needs.
  for (let lengthMs = filter.written ? HOUR_MS : toMs - fromMs; fromMs < toMs; lengthMs *= PART_GROWTH) {
    const part = newestFirst
      ? { fromMs: Math.max(fromMs, toMs - lengthMs), toMs }
      : { fromMs, toMs: Math.min(toMs, fromMs + lengthMs) };
    yield (bind) => indexedEvents(connection, { ...filter, ...part }, bind, newestFirst ? "DESC" : "ASC");
    if (newestFirst) toMs = part.fromMs;
    else fromMs = part.toMs;
  }
}
