import { periodOfDays } from "../../../lib/time/periods";
import type { Connection } from "../connection";

const KEPT_DOMAINS = "(SELECT id FROM domains WHERE name IN (SELECT value FROM json_each(:keep)))";
const KEPT_ENDPOINTS = `(SELECT id FROM endpoints WHERE destination_id IN ${KEPT_DOMAINS}
  UNION ALL SELECT id FROM endpoints WHERE domain_id != destination_id AND domain_id IN ${KEPT_DOMAINS})`;

/** Deletes a day at a time, so that other writers get their turn. The rollups must be up to date. */
export function prune(connection: Connection, beforeDay: number, keepDestinations: readonly string[]): number {
  let deleted = 0;
  for (const day of connection.column<number>("SELECT day FROM days WHERE day < ?", [beforeDay])) {
    const parameters = { day, keep: JSON.stringify(keepDestinations), ...periodOfDays(day) };
    connection.writing(() => {
      if (connection.run("UPDATE days SET frozen = 1 WHERE day = ? AND NOT outdated", [day]).changes === 0) return;
      connection.run(`DELETE FROM written_events WHERE day = :day AND endpoint_id NOT IN ${KEPT_ENDPOINTS}`, parameters);
      deleted += connection.run(
        `DELETE FROM event_rows WHERE time_ms >= :fromMs AND time_ms < :toMs
         AND endpoint_id NOT IN ${KEPT_ENDPOINTS}`,
        parameters,
      ).changes;
    });
  }
  return deleted;
}
