import { FIELD, ROW_WIDTH, resourceFrom, resourceHash } from "../../lib/event/packed-events";
import type { Period } from "../../lib/time/periods";
import type { Connection } from "./connection";
import type { EncodedEvents } from "./dictionaries";

/** What rollups and touches need to know about an event. NaN means null. */
export class EventFacts {
  timeMs = Number.NaN;
  fingerprint = Number.NaN;
  destinationId = 0;
  endpointId = 0;
  senderId = 0;
  actorId = 0;
  kindId = 0;
  eval = "";
  wrote = false;
  bytesSent = Number.NaN;
  bytesReceived = Number.NaN;
  resourceHash = Number.NaN;
}

interface ResourceFilter {
  mayHave(resourceHash: number): boolean;
}

/** Events that can be gone through several times. The visitor must not keep what it is given. */
export interface FactList {
  each(visit: (event: EventFacts) => void): void;
  /** Only those on some resources, which is far quicker where they are few. */
  eachOn(resources: ResourceFilter, visit: (event: EventFacts) => void): void;
}

export class EncodedFacts implements FactList {
  readonly #event = new EventFacts();

  constructor(private readonly batches: readonly EncodedEvents[]) {}

  each(visit: (event: EventFacts) => void): void {
    for (const batch of this.batches) {
      for (let row = 0; row < batch.packed.numbers.length; row += ROW_WIDTH) visit(fill(this.#event, batch, row));
    }
  }

  eachOn(resources: ResourceFilter, visit: (event: EventFacts) => void): void {
    for (const batch of this.batches) {
      const { numbers } = batch.packed;
      for (let row = 0; row < numbers.length; row += ROW_WIDTH) {
        if (resources.mayHave(numbers[row + FIELD.resourceHash] as number)) visit(fill(this.#event, batch, row));
      }
    }
  }
}

function fill(event: EventFacts, batch: EncodedEvents, row: number): EventFacts {
  const { numbers } = batch.packed;
  const sender = numbers[row + FIELD.sender] as number;
  const endpoint = numbers[row + FIELD.endpoint] as number;
  const outcome = numbers[row + FIELD.outcome] as number;
  event.timeMs = numbers[row + FIELD.timeMs] as number;
  event.fingerprint = numbers[row + FIELD.fingerprint] as number;
  event.destinationId = batch.destinationIds[endpoint] as number;
  event.endpointId = batch.endpointIds[endpoint] as number;
  event.senderId = batch.senderIds[sender] as number;
  event.actorId = batch.actorIds[sender] as number;
  event.kindId = batch.kindIds[outcome] as number;
  event.eval = batch.evals[sender] as string;
  event.wrote = batch.wrote[outcome] as boolean;
  event.bytesSent = numbers[row + FIELD.bytesSent] as number;
  event.bytesReceived = numbers[row + FIELD.bytesReceived] as number;
  event.resourceHash = numbers[row + FIELD.resourceHash] as number;
  return event;
}

const PAGE_SIZE = 20_000;

type Text = string | null;
type Bytes = number | null;
type Cells = [number, number, number, number, number, number, number, Text, number, Bytes, Bytes, Text, string, Text];

const COLUMNS = `t.time_ms, t.fingerprint, p.destination_id, t.endpoint_id, t.sender_id, s.actor_id, o.kind_id, a.eval,
  k.decision = 'allowed' AND k.access IN ('write', 'likely_write'), t.bytes_sent, t.bytes_received, t.resource, p.host, t.path`;
const PAGE = `
  (SELECT * FROM event_rows WHERE (time_ms, fingerprint) > (?, ?) AND time_ms < ?
    AND outcome_id IN (SELECT id FROM outcomes WHERE ? IS NULL OR kind_id IN (SELECT value FROM json_each(?)))
    ORDER BY time_ms, fingerprint LIMIT ${PAGE_SIZE}) t
  CROSS JOIN endpoints p ON p.id = t.endpoint_id
  CROSS JOIN senders s ON s.id = t.sender_id CROSS JOIN actors a ON a.id = s.actor_id
  CROSS JOIN outcomes o ON o.id = t.outcome_id CROSS JOIN kinds k ON k.id = o.kind_id`;

/** The stored events of a period, of all kinds or of some, in order, a page at a time. */
export function* storedFacts(connection: Connection, { fromMs, toMs }: Period, kindIds?: readonly number[]): Generator<FactList> {
  const kinds = kindIds ? JSON.stringify(kindIds) : null;
  for (let after = [fromMs, -1]; ; ) {
    const page: EventFacts[] = [];
    connection.each<Cells>(COLUMNS, PAGE, [...after, toMs, kinds, kinds], (...cells) => page.push(factsOf(cells)));
    const last = page.at(-1);
    if (!last) return;
    yield {
      each: (visit) => page.forEach(visit),
      eachOn: (resources, visit) => page.filter(({ resourceHash }) => resources.mayHave(resourceHash)).forEach(visit),
    };
    if (page.length < PAGE_SIZE) return;
    after = [last.timeMs, last.fingerprint];
  }
}

function factsOf(cells: Cells): EventFacts {
  const event = new EventFacts();
  [event.timeMs, event.fingerprint, event.destinationId, event.endpointId, event.senderId, event.actorId, event.kindId] = cells;
  event.eval = cells[7] ?? "";
  event.wrote = cells[8] === 1;
  event.bytesSent = cells[9] ?? Number.NaN;
  event.bytesReceived = cells[10] ?? Number.NaN;
  event.resourceHash = resourceHash(resourceFrom(cells[11], cells[12], cells[13]));
  return event;
}
