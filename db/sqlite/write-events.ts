import type { EventKey } from "../../lib/event/event";
import { FIELD, nullIfNaN, ROW_WIDTH, textReader } from "../../lib/event/packed-events";
import { dayOf } from "../../lib/time/periods";
import type { Connection } from "./connection";
import type { DayChanges } from "./day-changes";
import type { EncodedEvents } from "./dictionaries";
import type { Touches } from "./touches";

const COMMON_COLUMNS = `time_ms, fingerprint, endpoint_id, sender_id, outcome_id, duration_ms, source_line, bytes_sent,
  bytes_received, path, resource`;
const COMMON_WIDTH = 11;
const INTO_COMMON = `INSERT OR IGNORE INTO event_rows (${COMMON_COLUMNS})`;
const INTO_RARE = `INSERT OR IGNORE INTO event_rows (${COMMON_COLUMNS}, relay_target, connection, details)`;

/** Inserts the events whose keys are new. Where some were not, the sums made for them in advance are wrong. */
export function insertEvents(connection: Connection, encoded: EncodedEvents, changes: DayChanges): { duplicates: number } {
  const { count, numbers } = encoded.packed;
  const duplicates = count - insertNew(connection, encoded);
  for (let row = 0; duplicates > 0 && row < numbers.length; row += ROW_WIDTH) {
    const kindId = encoded.kindIds[numbers[row + FIELD.outcome] as number] as number;
    changes.of(dayOf(numbers[row + FIELD.timeMs] as number)).staleKinds.add(kindId);
  }
  return { duplicates };
}

function insertNew(connection: Connection, { packed, senderIds, endpointIds, outcomeIds }: EncodedEvents): number {
  const { count, numbers, rarities } = packed;
  const text = textReader(packed);
  // Binding costs more than storing, so the columns that few events have get a statement of their own.
  const common = connection.inserting(INTO_COMMON, COMMON_WIDTH);
  const rare = connection.inserting(INTO_RARE, COMMON_WIDTH + 3);
  for (let index = 0; index < count; index++) {
    const row = index * ROW_WIDTH;
    const rarity = rarities.size > 0 ? rarities.get(index) : undefined;
    const rows = rarity ? rare : common;
    rows.put(numbers[row + FIELD.timeMs] as number);
    rows.put(numbers[row + FIELD.fingerprint] as number);
    rows.put(endpointIds[numbers[row + FIELD.endpoint] as number] as number);
    rows.put(senderIds[numbers[row + FIELD.sender] as number] as number);
    rows.put(outcomeIds[numbers[row + FIELD.outcome] as number] as number);
    rows.put(nullIfNaN(numbers[row + FIELD.durationMs]));
    rows.put(numbers[row + FIELD.sourceLine] as number);
    rows.put(nullIfNaN(numbers[row + FIELD.bytesSent]));
    rows.put(nullIfNaN(numbers[row + FIELD.bytesReceived]));
    rows.put(text(index, FIELD.pathLength));
    rows.put(text(index, FIELD.resourceLength));
    if (!rarity) continue;
    rows.put(rarity.relayTarget);
    rows.put(rarity.connection);
    rows.put(rarity.details && JSON.stringify(rarity.details));
  }
  return common.finish() + rare.finish();
}

const REMOVE = `DELETE FROM event_rows WHERE time_ms = ? AND fingerprint = ?
  RETURNING (SELECT kind_id FROM outcomes WHERE id = outcome_id), (SELECT destination_id FROM endpoints WHERE id = endpoint_id)`;

export function removeEvents(connection: Connection, keys: readonly EventKey[], changes: DayChanges, touches: Touches): void {
  for (const key of keys) {
    for (const [kindId, destinationId] of connection.tuples<[number, number]>(REMOVE, [key.timeMs, key.fingerprint])) {
      const change = changes.of(dayOf(key.timeMs));
      change.gainedEvents--;
      change.staleKinds.add(kindId);
      touches.forget(key, destinationId);
    }
  }
}
