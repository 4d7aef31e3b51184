import { nullIfNaN } from "../../lib/event/packed-events";
import { PARTY } from "./blocks/columns";
import { type Cohort, DayBlocks, type VisitRow } from "./blocks/day-blocks";
import type { Connection } from "./connection";
import { measuresCounting, STORED_TOTALS } from "./measures";
import type { RowInserter } from "./row-inserter";

type Bytes = number | null;

class Visit implements VisitRow {
  destinationId = 0;
  endpointId = 0;
  events = 0;
  sentUnknown = 0;
  bytesSent = Number.NaN;
  bytesReceived = Number.NaN;
  firstMs = Number.NaN;
  lastMs = Number.NaN;
}

/** The totals that count events of some kinds, which follow the six sums in both tables. */
const COUNTS = Object.keys(STORED_TOTALS).slice(6) as (keyof typeof STORED_TOTALS)[];
const NO_COUNTS = COUNTS.map(() => 0);
const TOTALS_WIDTH = Object.keys(STORED_TOTALS).length;

interface Kind {
  scope: number;
  isDenied: boolean;
  /** The positions in `COUNTS` that its events add to. */
  counts: number[];
}

/** Remembers the last totals that counted it, which spares those a set of what they have seen. */
interface Counted {
  lastTotals: Totals[];
}

interface Actor extends Counted {
  id: number;
  cohort: Cohort;
  /** Null for an unidentified client. */
  task: Counted | null;
  /** By scope. */
  totals: Totals[];
}

function isNewTo(totals: Totals, counted: Counted): boolean {
  if (counted.lastTotals[totals.scope] === totals) return false;
  counted.lastTotals[totals.scope] = totals;
  return true;
}

const plus = (sum: number, bytes: number) => (Number.isNaN(bytes) ? sum : Number.isNaN(sum) ? bytes : sum + bytes);

class Totals extends Visit {
  readonly counts = NO_COUNTS.slice();
  destinations = 0;
  runs = 0;
  actors = 0;
  tasks = 0;

  constructor(
    readonly scope: number,
    readonly evalName: string,
  ) {
    super();
  }

  add(kind: Kind, visit: Visit): void {
    const { counts } = this;
    this.events += visit.events;
    for (const position of kind.counts) (counts[position] as number) += visit.events;
    if (!(visit.firstMs >= this.firstMs)) this.firstMs = visit.firstMs;
    if (!(visit.lastMs <= this.lastMs)) this.lastMs = visit.lastMs;
    if (visit.destinationId !== this.destinationId) this.destinations++;
    this.destinationId = visit.destinationId;
    if (kind.isDenied) return;
    this.sentUnknown += visit.sentUnknown;
    this.bytesSent = plus(this.bytesSent, visit.bytesSent);
    this.bytesReceived = plus(this.bytesReceived, visit.bytesReceived);
  }

  count(actor: Actor): void {
    if (actor.task === null || !isNewTo(this, actor)) return;
    this.actors++;
    if (actor.cohort.party === PARTY.run) this.runs++;
    if (isNewTo(this, actor.task)) this.tasks++;
  }

  putInto(rows: RowInserter): void {
    rows.put(this.events);
    rows.put(this.sentUnknown);
    rows.put(nullIfNaN(this.bytesSent));
    rows.put(nullIfNaN(this.bytesReceived));
    rows.put(this.firstMs);
    rows.put(this.lastMs);
    for (const count of this.counts) rows.put(count);
  }
}

/** Replaces a day's totals by destination and by actor, and its blocks. One pass over its visits here takes a third of the time of two GROUP BYs. */
export function totalDay(connection: Connection, day: number): void {
  const blocks = new DayBlocks(day);
  const actorOf = readActors(connection, day, blocks);
  const byDestination = sumVisits(connection, day, actorOf, blocks);
  blocks.save(connection);
  connection.run("DELETE FROM destination_totals WHERE length = 1 AND day = ?", [day]);
  connection.run("DELETE FROM actor_totals WHERE day = ?", [day]);

  const destinationRows = connection.inserting("INSERT OR FAIL INTO destination_totals", 5 + TOTALS_WIDTH + 3);
  for (const totals of byDestination) {
    destinationRows.put(1);
    destinationRows.put(day);
    destinationRows.put(totals.destinationId);
    destinationRows.put(totals.scope);
    destinationRows.put(totals.evalName);
    totals.putInto(destinationRows);
    destinationRows.put(totals.runs);
    destinationRows.put(totals.actors);
    destinationRows.put(totals.tasks);
  }
  destinationRows.finish();

  const actorRows = connection.inserting("INSERT OR FAIL INTO actor_totals", 3 + TOTALS_WIDTH + 2);
  for (const actor of new Set(actorOf.values())) {
    for (const totals of Object.values(actor.totals)) {
      for (const key of [day, actor.id, totals.scope]) actorRows.put(key);
      totals.putInto(actorRows);
      actorRows.put(totals.destinations);
      actorRows.put(0);
    }
  }
  actorRows.finish();
}

/** Adds a day's visits to their actors' totals and to its blocks, and gives the totals of their destinations. */
function sumVisits(connection: Connection, day: number, actorOf: ReadonlyMap<number, Actor>, blocks: DayBlocks): Totals[] {
  const kinds = readKinds(connection);
  const byDestination: Totals[] = [];
  const visit = new Visit();
  const totalsOf = (scope: number, evalName: string) => {
    for (let at = byDestination.length - 1; at >= 0; at--) {
      const totals = byDestination[at] as Totals;
      if (totals.destinationId !== visit.destinationId) break;
      if (totals.scope === scope && totals.evalName === evalName) return totals;
    }
    const totals = new Totals(scope, evalName);
    byDestination.push(totals);
    return totals;
  };

  connection.each<[number, number, number, number, number, number, Bytes, Bytes, number, number]>(
    "destination_id, sender_id, endpoint_id, kind_id, events, sent_unknown, bytes_sent, bytes_received, first_ms, last_ms",
    "(SELECT * FROM visits WHERE day = ? ORDER BY destination_id LIMIT -1)",
    [day],
    (destinationId, senderId, endpointId, kindId, events, sentUnknown, bytesSent, bytesReceived, firstMs, lastMs) => {
      visit.destinationId = destinationId;
      visit.endpointId = endpointId;
      visit.events = events;
      visit.sentUnknown = sentUnknown;
      visit.bytesSent = bytesSent ?? Number.NaN;
      visit.bytesReceived = bytesReceived ?? Number.NaN;
      visit.firstMs = firstMs;
      visit.lastMs = lastMs;
      const actor = actorOf.get(senderId) as Actor;
      const kind = kinds.get(kindId) as Kind;
      const ofDestination = totalsOf(kind.scope, actor.cohort.eval);
      ofDestination.add(kind, visit);
      ofDestination.count(actor);
      actor.totals[kind.scope] ??= new Totals(kind.scope, actor.cohort.eval);
      actor.totals[kind.scope]?.add(kind, visit);
      blocks.add(actor.cohort, kindId, actor.id, visit);
    },
  );
  return byDestination;
}

function readKinds(connection: Connection): Map<number, Kind> {
  const countedBy = measuresCounting(connection);
  return new Map(
    connection.tuples<[number, number]>("SELECT id, scope FROM kinds").map(([id, scope]) => {
      const counts = COUNTS.flatMap((measure, position) => (countedBy.get(id)?.has(measure) ? [position] : []));
      return [id, { scope, counts, isDenied: counts.includes(COUNTS.indexOf("denied")) }];
    }),
  );
}

/** The day's actors, by the ids of their senders. */
function readActors(connection: Connection, day: number, blocks: DayBlocks): Map<number, Actor> {
  const [byId, bySender] = [new Map<number, Actor>(), new Map<number, Actor>()];
  const tasks = new Map<string | number, Counted>();
  const taskOf = (key: string | number) => tasks.get(key) ?? (tasks.set(key, { lastTotals: [] }).get(key) as Counted);
  connection.each<[number, number, string, number, string | number | null]>(
    "s.id, a.id, coalesce(a.eval, ''), a.run IS NOT NULL, iif(a.name IS NULL, NULL, coalesce(a.task, a.id))",
    "senders s CROSS JOIN actors a ON a.id = s.actor_id WHERE s.id IN (SELECT sender_id FROM visits WHERE day = ?)",
    [day],
    (senderId, id, evalName, isRun, taskName) => {
      const task = taskName === null ? null : taskOf(typeof taskName === "string" ? `${evalName}\0${taskName}` : taskName);
      const cohort = blocks.cohortOf(evalName, isRun ? PARTY.run : task ? PARTY.client : PARTY.unidentified);
      const actor = byId.get(id) ?? { id, cohort, task, totals: [], lastTotals: [] };
      byId.set(id, actor);
      bySender.set(senderId, actor);
    },
  );
  return bySender;
}
