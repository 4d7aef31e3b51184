import { COUNT_LIST, FOLD_LIST } from "../../../lib/store/measures";
import { PARTY } from "../blocks/columns";
import { type Cohort, DayBlocks, type TrafficRow } from "../blocks/day-blocks";
import type { Connection } from "../connection";
import { measuresCounting, TOTALS_COLUMNS } from "../measures";
import type { RowInserter } from "../row-inserter";
import { combine, nullIfNaN, SUM_COLUMNS, Sums } from "../sums";

// Builds a day's totals by destination and by actor, and its blocks, in one pass over its daily traffic. That takes a third of the
// time of two GROUP BYs. The rows come in the order of their destinations, which is what lets distinct counts do without sets.

interface Kind {
  scope: number;
  /** The positions of the counts and the folds that its events add to. */
  counts: number[];
  folds: number[];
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

class Totals {
  readonly counts = COUNT_LIST.map(() => 0);
  readonly folds = new Sums().folds;
  /** Of the last row that was added. */
  destinationId = 0;
  destinations = 0;
  runs = 0;
  actors = 0;
  tasks = 0;

  constructor(
    readonly scope: number,
    readonly evalName: string,
  ) {}

  add(kind: Kind, { destinationId, sums }: TrafficRow): void {
    for (const at of kind.counts) (this.counts[at] as number) += sums.events;
    for (const at of kind.folds) combine(this.folds, at, sums.folds[at] as number);
    if (destinationId !== this.destinationId) this.destinations++;
    this.destinationId = destinationId;
  }

  count(actor: Actor): void {
    if (actor.task === null || !isNewTo(this, actor)) return;
    this.actors++;
    if (actor.cohort.party === PARTY.run) this.runs++;
    if (isNewTo(this, actor.task)) this.tasks++;
  }

  putInto(rows: RowInserter): void {
    for (const count of this.counts) rows.put(count);
    for (const value of this.folds) rows.put(nullIfNaN(value));
  }
}

export function totalDay(connection: Connection, day: number): void {
  const blocks = new DayBlocks(day);
  const actorOf = readActors(connection, day, blocks);
  const byDestination = sumTraffic(connection, day, actorOf, blocks);
  blocks.save(connection);
  connection.run("DELETE FROM destination_totals WHERE length = 1 AND day = ?", [day]);
  connection.run("DELETE FROM actor_totals WHERE day = ?", [day]);

  const ownColumns = ["length", "day", "destination_id", "scope", "eval", "runs", "actors", "tasks"];
  const destinationRows = connection.inserting("destination_totals", [...ownColumns, ...TOTALS_COLUMNS]);
  for (const totals of byDestination) {
    const { destinationId, scope, evalName, runs, actors, tasks } = totals;
    destinationRows.putAll([1, day, destinationId, scope, evalName, runs, actors, tasks]);
    totals.putInto(destinationRows);
  }
  destinationRows.finish();

  const actorRows = connection.inserting("actor_totals", [
    "day",
    "actor_id",
    "scope",
    "destinations",
    "repeats",
    ...TOTALS_COLUMNS,
  ]);
  for (const actor of new Set(actorOf.values())) {
    for (const totals of Object.values(actor.totals)) {
      actorRows.putAll([day, actor.id, totals.scope, totals.destinations, 0]);
      totals.putInto(actorRows);
    }
  }
  actorRows.finish();
}

/** Adds a day's traffic to its actors' totals and to its blocks, and gives the totals of its destinations. */
function sumTraffic(connection: Connection, day: number, actorOf: ReadonlyMap<number, Actor>, blocks: DayBlocks): Totals[] {
  const kinds = readKinds(connection);
  const byDestination: Totals[] = [];
  const row: TrafficRow = { destinationId: 0, endpointId: 0, sums: new Sums() };
  const totalsOf = (scope: number, evalName: string) => {
    for (let at = byDestination.length - 1; at >= 0; at--) {
      const totals = byDestination[at] as Totals;
      if (totals.destinationId !== row.destinationId) break;
      if (totals.scope === scope && totals.evalName === evalName) return totals;
    }
    const totals = new Totals(scope, evalName);
    byDestination.push(totals);
    return totals;
  };

  connection.each<[number, number, number, number, number, ...(number | null)[]]>(
    `destination_id, sender_id, endpoint_id, kind_id, ${SUM_COLUMNS.join(", ")}`,
    "(SELECT * FROM daily_traffic WHERE day = ? ORDER BY destination_id LIMIT -1)",
    [day],
    (destinationId, senderId, endpointId, kindId, events, ...folds) => {
      row.destinationId = destinationId;
      row.endpointId = endpointId;
      row.sums.events = events;
      for (let at = 0; at < folds.length; at++) row.sums.folds[at] = folds[at] ?? Number.NaN;
      const actor = actorOf.get(senderId) as Actor;
      const kind = kinds.get(kindId) as Kind;
      const ofDestination = totalsOf(kind.scope, actor.cohort.eval);
      ofDestination.add(kind, row);
      ofDestination.count(actor);
      actor.totals[kind.scope] ??= new Totals(kind.scope, actor.cohort.eval);
      actor.totals[kind.scope]?.add(kind, row);
      blocks.add(actor.cohort, kindId, actor.id, row);
    },
  );
  return byDestination;
}

function readKinds(connection: Connection): Map<number, Kind> {
  const countedBy = measuresCounting(connection);
  return new Map(
    connection.tuples<[number, number]>("SELECT id, scope FROM kinds").map(([id, scope]) => {
      const positionsIn = (list: typeof COUNT_LIST | typeof FOLD_LIST) =>
        list.flatMap(({ name }, position) => (countedBy.get(id)?.has(name) ? [position] : []));
      return [id, { scope, counts: positionsIn(COUNT_LIST), folds: positionsIn(FOLD_LIST) }];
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
    "senders s CROSS JOIN actors a ON a.id = s.actor_id WHERE s.id IN (SELECT sender_id FROM daily_traffic WHERE day = ?)",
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
