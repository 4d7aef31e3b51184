import { mondayOf, periodOfDays } from "../../lib/time/periods";
import type { Connection } from "./connection";
import { totalDay } from "./day-totals";
import { storedFacts } from "./event-facts";
import { STORED_TOTALS } from "./measures";
import { RollupBatch } from "./rollup-batch";

const VISITS = "visits t CROSS JOIN kinds k ON k.id = t.kind_id CROSS JOIN senders s ON s.id = t.sender_id";

const TOTAL_WEEK = [
  "DELETE FROM destination_totals WHERE length = 7 AND day = :monday",
  `INSERT INTO destination_totals
   SELECT 7, :monday, t.destination_id, t.scope, t.eval, ${Object.values(STORED_TOTALS).join(", ")}, sum(t.runs), sum(t.actors), sum(t.tasks)
   FROM destination_totals t WHERE t.length = 1 AND t.day BETWEEN :monday AND :monday + 6 GROUP BY 3, 4, 5`,
];

/** The days on which an actor of this day turns out to be one that spans several. */
const DAYS_WITH_NEW_REPEATS = `
  SELECT DISTINCT other.day FROM actor_totals t CROSS JOIN actor_totals other ON other.actor_id = t.actor_id
  WHERE t.day = :day AND NOT other.repeats AND EXISTS (SELECT 1 FROM actor_totals WHERE actor_id = t.actor_id AND day != :day)`;

const REPEATING = `SELECT t.actor_id FROM actor_totals t WHERE t.day = :day AND NOT t.repeats
  AND EXISTS (SELECT 1 FROM actor_totals WHERE actor_id = t.actor_id AND day != :day)`;

const NOTE_REPEATS = [
  `INSERT OR IGNORE INTO repeat_visits SELECT :day, t.destination_id, s.actor_id FROM ${VISITS}
   WHERE t.day = :day AND k.scope = 0 AND +t.sender_id IN (SELECT id FROM senders WHERE actor_id IN (${REPEATING}))`,
  `UPDATE actor_totals SET repeats = 1 WHERE day = :day AND actor_id IN (${REPEATING})`,
];

/** Totals the days that changed and their weeks, in transactions short enough for triage to get its turn. */
export function totalUnsettled(connection: Connection): void {
  const unsettled = connection.tuples<[number, number]>("SELECT day, revision FROM days WHERE unsettled ORDER BY day");
  for (const [index, [day]] of unsettled.entries()) {
    connection.writing(() => {
      totalDay(connection, day);
      noteRepeats(connection, day);
    });

    const monday = mondayOf(day);
    if ((unsettled[index + 1]?.[0] ?? Number.POSITIVE_INFINITY) < monday + 7) continue;
    connection.writing(() => {
      for (const [settledDay, revision] of unsettled.filter(([other]) => mondayOf(other) === monday)) {
        connection.run("UPDATE days SET unsettled = 0 WHERE day = ? AND revision = ?", [settledDay, revision]);
      }
      // No question reads a week's totals while one of its days is unsettled.
      if (!connection.value("SELECT 1 FROM days WHERE unsettled AND day BETWEEN ? AND ?", [monday, monday + 6])) {
        for (const statement of TOTAL_WEEK) connection.run(statement, { monday });
      }
      connection.run("DELETE FROM days WHERE events = 0 AND NOT unsettled");
    });
  }
}

/** Builds the hours and visits of stale kinds again from their events. */
export function rebuildStale(connection: Connection): void {
  for (const day of connection.column<number>("SELECT DISTINCT day FROM stale_kinds")) {
    connection.writing(() => {
      const stale = "+kind_id IN (SELECT kind_id FROM stale_kinds WHERE day = :day)";
      const ofDay = "hour BETWEEN :day * 24 AND :day * 24 + 23";
      connection.run(`DELETE FROM hours WHERE ${ofDay} AND ${stale}`, { day });
      connection.run(`DELETE FROM visits WHERE day = :day AND ${stale}`, { day });
      const kindIds = connection.column<number>("DELETE FROM stale_kinds WHERE day = ? RETURNING kind_id", [day]);
      for (const page of storedFacts(connection, periodOfDays(day), kindIds)) {
        const rollups = new RollupBatch();
        page.each((event) => rollups.add(event));
        rollups.save(connection, () => false);
      }
      connection.run(`UPDATE days SET events = (SELECT coalesce(sum(events), 0) FROM hours WHERE ${ofDay}) WHERE day = :day`, {
        day,
      });
    });
  }
}

function noteRepeats(connection: Connection, day: number): void {
  connection.run("DELETE FROM repeat_visits WHERE day = ?", [day]);
  for (const repeatDay of connection.column<number>(DAYS_WITH_NEW_REPEATS, { day })) {
    for (const statement of NOTE_REPEATS) connection.run(statement, { day: repeatDay });
  }
}
