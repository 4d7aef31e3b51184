import { InputError } from "../../../lib/errors";
import type { EventKey } from "../../../lib/event/event";
import type { DayState, EventStore } from "../../../lib/store/event-store";
import { scanPages } from "../../../lib/store/scan-all";
import { isoDate, periodOfDays } from "../../../lib/time/periods";
import type { Database } from "../../database";
import { SqliteEventStore } from "../../sqlite/sqlite-event-store";
import type { ClickHouseEventStore } from "../clickhouse-event-store";
import type { Connection } from "../connection";
import { KeyMap } from "../key-map";
import { readProperties, saveProperty } from "../schema";
import { duringAny } from "../sql";
import { copyLedger, identityOf } from "./copy-ledger";
import { copyFrozenRollups } from "./frozen-rollups";
import { differences } from "./verify";

const EVENTS_PER_BATCH = 50_000;

export interface CopyProgress {
  day: number;
  /** Null for a day that an earlier copy brought across. */
  events: number | null;
}

export interface CopyReport {
  days: number;
  frozenDays: number;
  /** Those of pruned days too, which only rollups still count. */
  events: number;
  runs: number;
  files: number;
}

/**
 * Makes ClickHouse hold what the SQLite file holds, and checks that it does. A day is noted in ClickHouse once it is whole, so
 * another call goes on from there, and also brings over what has changed since. Hold the writer lock.
 */
export async function copyHistory(
  db: Database,
  target: ClickHouseEventStore,
  onDay: (progress: CopyProgress) => void,
): Promise<CopyReport> {
  const source = new SqliteEventStore(db.$client);
  await source.refreshRollups();
  const days = await source.days();
  if (days.length === 0) throw new InputError(`${db.$client.name} holds no events. Name the database to copy with --db.`);
  const connection = await target.connect();
  connection.requireShards();
  const noted = await claim(connection, identityOf(db));

  const runs = await source.runs({});
  await target.saveRuns(runs);
  for (const state of days) {
    const [name, value] = [`copied ${state.day}`, `${state.revision}${state.frozen ? " frozen" : ""}`];
    const events = noted.get(name) === value ? null : await copyDay(db, source, target, state);
    if (events !== null) await saveProperty(connection, name, value);
    onDay({ day: state.day, events });
  }
  // Last, since ingest skips whatever the ledger lists.
  await copyLedger(db, source, connection);
  await target.refreshRollups();

  const found = await differences(source, target);
  for (const { day } of found) if (day !== null) await saveProperty(connection, `copied ${day}`, "");
  if (found.length > 0) {
    const lines = found.slice(0, 10).map(({ text }) => `  ${text}`);
    throw new Error(
      ["The totals differ. The SQLite file is unchanged, and another run copies these again.", ...lines].join("\n"),
    );
  }
  return {
    days: days.length,
    frozenDays: days.filter(({ frozen }) => frozen).length,
    events: days.reduce((sum, { events }) => sum + events, 0),
    runs: runs.length,
    files: (await source.files()).length,
  };
}

/** A copy replaces whole days, so it may go only where there is nothing but an earlier copy of the same history. */
async function claim(connection: Connection, identity: string): Promise<Map<string, string>> {
  const properties = await readProperties(connection);
  const earlier = properties.get("copied from");
  const foreign = await connection.server.tuples(
    `SELECT 1 FROM ${connection.table("events")} ${earlier === identity ? "WHERE segment > 0" : ""} LIMIT 1`,
  );
  if (foreign.length > 0) {
    const what = earlier && earlier !== identity ? "a copy of another SQLite file" : "events that were ingested into it";
    throw new InputError(
      `The ClickHouse database ${connection.target.database} already holds ${what}. Name a new one in its URL.`,
    );
  }
  await saveProperty(connection, "copied from", identity);
  return earlier === identity ? properties : new Map();
}

async function copyDay(
  db: Database,
  source: EventStore,
  target: ClickHouseEventStore,
  { day, frozen }: DayState,
): Promise<number> {
  const connection = await target.connect();
  const period = periodOfDays(day);
  const filter = { ...period, scope: "all" } as const;
  const copied = new KeyMap<EventKey>();
  let count = 0;
  for await (const page of scanPages(source, filter, EVENTS_PER_BATCH)) {
    await target.write({ remove: page, add: page });
    for (const { timeMs, fingerprint } of page) copied.set({ timeMs, fingerprint });
    count += page.length;
  }

  const sql = `SELECT count() FROM ${connection.table("events")} FINAL WHERE (${duringAny([period])}) AND deleted = 0`;
  const stored = async () => (await connection.server.tuples<[number]>(sql))[0]?.[0];
  if ((await stored()) !== count) {
    // An earlier copy brought events that have since been joined or pruned.
    for await (const page of scanPages(target, filter, EVENTS_PER_BATCH)) {
      await target.write({ remove: page.filter((event) => !copied.get(event)), add: [] });
    }
    if ((await stored()) !== count) throw new Error(`${isoDate(period.fromMs)}: ClickHouse did not take all ${count} events.`);
  }
  if (frozen) await copyFrozenRollups(db, source, connection, day);
  return count;
}
