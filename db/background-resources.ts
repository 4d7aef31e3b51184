import { and, eq, sql } from "drizzle-orm";
import { hash53 } from "../lib/event/hash";
import type { Database } from "./database";
import { backgroundResources as table } from "./schema/background";
import { inTransaction } from "./transaction";

export type BackgroundResource = typeof table.$inferSelect;

interface Key {
  destination: string;
  resource: string | null;
}

const keyOf = ({ destination, resource }: Key) => ({ destination, resourceHash: hash53(resource ?? "") });
const KEY = { destination: sql.placeholder("destination"), resourceHash: sql.placeholder("resourceHash") };
const HAS_KEY = and(eq(table.destination, KEY.destination), eq(table.resourceHash, KEY.resourceHash));

export function noteBackgroundWrites(db: Database, writes: readonly (Key & { timeMs: number; run: string | null })[]): void {
  const note = db
    .insert(table)
    .values({ ...KEY, firstMs: sql.placeholder("timeMs"), soleRun: sql.placeholder("run") })
    .onConflictDoUpdate({
      target: [table.destination, table.resourceHash],
      set: { firstMs: sql`min(first_ms, excluded.first_ms)`, soleRun: sql`iif(sole_run = excluded.sole_run, sole_run, NULL)` },
    })
    .prepare();
  inTransaction(db, () => {
    for (const write of writes) note.run({ ...keyOf(write), timeMs: write.timeMs, run: write.run });
  });
}

export function backgroundFinder(db: Database): (key: Key) => BackgroundResource | undefined {
  const find = db.select().from(table).where(HAS_KEY).prepare();
  return (key) => find.get(keyOf(key));
}

export function backgroundDestinations(db: Database): string[] {
  const rows = db.selectDistinct({ destination: table.destination }).from(table).all();
  return rows.map(({ destination }) => destination);
}

export function markReadBack(db: Database, keys: readonly Key[]): void {
  const mark = db.update(table).set({ isReadBack: true }).where(HAS_KEY).prepare();
  inTransaction(db, () => {
    for (const key of keys) mark.run(keyOf(key));
  });
}
