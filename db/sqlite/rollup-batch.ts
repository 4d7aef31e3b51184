import { DAY_MS, HOUR_MS } from "../../lib/time/periods";
import type { Connection } from "./connection";
import type { EventFacts } from "./event-facts";
import { inKeyOrder, type RowInserter } from "./row-inserter";

const KEY_WIDTH = 5;
const SUM = { events: 0, sentUnknown: 1, bytesSent: 2, receivedKnown: 3, bytesReceived: 4, firstMs: 5, lastMs: 6 };
const SUM_WIDTH = 7;
const FIRST_ROWS = 256;
const SLOTS_PER_ROW = 2;

const mix = (hash: number, part: number) => Math.imul(hash ^ (hash >>> 15) ^ part, 0x9e3779b1);

/** Sums events by a key of five integers, in typed arrays, since an object for each row would keep the collector busy. */
class Sums {
  #keys = new Int32Array(FIRST_ROWS * KEY_WIDTH);
  #sums = new Float64Array(FIRST_ROWS * SUM_WIDTH);
  /** Open addressing. Each slot holds its row's number plus one. */
  #slots = new Int32Array(FIRST_ROWS * SLOTS_PER_ROW);
  rows = 0;

  add(a: number, b: number, c: number, d: number, e: number, { timeMs, bytesSent, bytesReceived }: EventFacts): void {
    if (this.rows * SUM_WIDTH === this.#sums.length) this.#grow();
    const sums = this.#sums;
    const at = this.#rowOf(a, b, c, d, e) * SUM_WIDTH;
    if (sums[at + SUM.events] === 0 || timeMs < (sums[at + SUM.firstMs] as number)) sums[at + SUM.firstMs] = timeMs;
    if (timeMs > (sums[at + SUM.lastMs] as number)) sums[at + SUM.lastMs] = timeMs;
    (sums[at + SUM.events] as number)++;
    if (Number.isNaN(bytesSent)) (sums[at + SUM.sentUnknown] as number)++;
    else (sums[at + SUM.bytesSent] as number) += bytesSent;
    if (Number.isNaN(bytesReceived)) return;
    sums[at + SUM.receivedKnown] = 1;
    (sums[at + SUM.bytesReceived] as number) += bytesReceived;
  }

  clear(): void {
    this.#sums.fill(0, 0, this.rows * SUM_WIDTH);
    this.#slots.fill(0);
    this.rows = 0;
  }

  #grow(): void {
    const [keys, sums, rows] = [this.#keys, this.#sums, this.rows];
    this.#keys = new Int32Array(keys.length * 4);
    this.#sums = new Float64Array(sums.length * 4);
    this.#sums.set(sums);
    this.#slots = new Int32Array(this.#slots.length * 4);
    this.rows = 0;
    const key = (at: number) => keys[at] as number;
    for (let at = 0; at < rows * KEY_WIDTH; at += KEY_WIDTH)
      this.#rowOf(key(at), key(at + 1), key(at + 2), key(at + 3), key(at + 4));
  }

  #rowOf(a: number, b: number, c: number, d: number, e: number): number {
    const keys = this.#keys;
    const slots = this.#slots;
    const hash = mix(mix(mix(mix(mix(0, a), b), c), d), e);
    // Only the top bits of a product depend on all of the key.
    for (let slot = hash >>> (Math.clz32(slots.length) + 1); ; slot = (slot + 1) & (slots.length - 1)) {
      const row = (slots[slot] as number) - 1;
      const at = (row < 0 ? this.rows : row) * KEY_WIDTH;
      if (row < 0) {
        keys[at] = a;
        keys[at + 1] = b;
        keys[at + 2] = c;
        keys[at + 3] = d;
        keys[at + 4] = e;
        slots[slot] = ++this.rows;
        return this.rows - 1;
      }
      if (keys[at + 3] === d && keys[at + 2] === c && keys[at + 4] === e && keys[at + 1] === b && keys[at] === a) return row;
    }
  }

  key(row: number, part: number): number {
    return this.#keys[row * KEY_WIDTH + part] as number;
  }

  events(row: number): number {
    return this.#sums[row * SUM_WIDTH + SUM.events] as number;
  }

  putInto(rows: RowInserter, row: number): void {
    const sums = this.#sums;
    const at = row * SUM_WIDTH;
    const events = sums[at + SUM.events] as number;
    const sentUnknown = sums[at + SUM.sentUnknown] as number;
    rows.put(events);
    rows.put(sentUnknown);
    rows.put(sentUnknown < events ? (sums[at + SUM.bytesSent] as number) : null);
    rows.put(sums[at + SUM.receivedKnown] ? (sums[at + SUM.bytesReceived] as number) : null);
    rows.put(sums[at + SUM.firstMs] as number);
    rows.put(sums[at + SUM.lastMs] as number);
  }
}

const ADD_SUMS = `ON CONFLICT DO UPDATE SET events = events + excluded.events, sent_unknown = sent_unknown + excluded.sent_unknown,
  bytes_sent = coalesce(bytes_sent + excluded.bytes_sent, bytes_sent, excluded.bytes_sent),
  bytes_received = coalesce(bytes_received + excluded.bytes_received, bytes_received, excluded.bytes_received),
  first_ms = min(first_ms, excluded.first_ms), last_ms = max(last_ms, excluded.last_ms)`;

/** Sums events in memory, to add them to `hours` and `visits` with one row for each key. */
export class RollupBatch {
  readonly #hours = new Sums();
  readonly #visits = new Sums();
  readonly #evals = [""];

  /** Starts the next batch in the same memory. */
  clear(): void {
    this.#hours.clear();
    this.#visits.clear();
    this.#evals.length = 1;
  }

  add(event: EventFacts): void {
    const known = event.eval === "" ? 0 : this.#evals.indexOf(event.eval);
    const evalIndex = known < 0 ? this.#evals.push(event.eval) - 1 : known;
    this.#hours.add(Math.floor(event.timeMs / HOUR_MS), event.kindId, evalIndex, 0, 0, event);
    this.#visits.add(
      Math.floor(event.timeMs / DAY_MS),
      event.destinationId,
      event.senderId,
      event.endpointId,
      event.kindId,
      event,
    );
  }

  eventsByDay(): Map<number, number> {
    const counts = new Map<number, number>();
    for (let row = 0; row < this.#hours.rows; row++) {
      const day = Math.floor(this.#hours.key(row, 0) / 24);
      counts.set(day, (counts.get(day) ?? 0) + this.#hours.events(row));
    }
    return counts;
  }

  save(connection: Connection, isClosed: (day: number, kindId: number) => boolean): void {
    const [hours, visits] = [this.#hours, this.#visits];
    const hourRows = connection.inserting("INSERT OR FAIL INTO hours", 9, ADD_SUMS);
    for (let row = 0; row < hours.rows; row++) {
      if (isClosed(Math.floor(hours.key(row, 0) / 24), hours.key(row, 1))) continue;
      hourRows.put(hours.key(row, 0));
      hourRows.put(hours.key(row, 1));
      hourRows.put(this.#evals[hours.key(row, 2)] as string);
      hours.putInto(hourRows, row);
    }
    hourRows.finish();

    const visitRows = connection.inserting("INSERT OR FAIL INTO visits", 11, ADD_SUMS);
    for (const row of inKeyOrder(
      visits.rows,
      (row) => visits.key(row, 0),
      (row) => visits.key(row, 1),
    )) {
      if (isClosed(visits.key(row, 0), visits.key(row, 4))) continue;
      for (let part = 0; part < KEY_WIDTH; part++) visitRows.put(visits.key(row, part));
      visits.putInto(visitRows, row);
    }
    visitRows.finish();
  }
}
