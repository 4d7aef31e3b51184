// ClickHouse has no transactions, and an insert is not atomic across shards. A batch counts once its segment is in the ledger, and
// that is written last. Until then it will be read again, and its rows replace those that the first attempt left.
//
// That is not enough for a batch that joins records to stored events. With half of its rows in place, the next attempt would join
// them to the wrong events. So such a batch is first saved whole, as one row of `open_batches`, and whoever finds it there commits it.
// Every row names its version, so committing a batch twice, or late, changes nothing.
import { randomInt } from "node:crypto";
import type { Connection } from "./connection";
import { countChange } from "./days";
import { RowBinary } from "./row-binary";
import { literal } from "./sql";

/** All that a batch changes besides its rows of `events`. */
export interface Plan {
  /** The columns of those rows, which the next version may not know otherwise. */
  columns: string;
  days: [day: number, addedEvents: number][];
  isJoin: boolean;
  ledger: object[];
  /** The days on which the source says that it lost records. */
  lossDays: number[];
}

export async function commit(connection: Connection, plan: Plan, rows: Buffer): Promise<void> {
  if (!plan.isJoin) return apply(connection, plan, rows);
  const id = randomInt(2 ** 47);
  const row = new RowBinary(2 * rows.length).int64(id).uint8(1).text(JSON.stringify(plan)).blob(rows).finish();
  await connection.server.send(
    `INSERT INTO ${connection.table("open_batches")} (id, sign, plan, event_rows) FORMAT RowBinary`,
    row,
  );
  await apply(connection, plan, rows);
  await close(connection, id);
}

/** For a batch that is merely under way, this costs one needless rebuild. */
export async function completeOpenBatches(connection: Connection): Promise<void> {
  const { server } = connection;
  const table = connection.table("open_batches");
  for (const [id] of await server.tuples<[number]>(`SELECT id FROM ${table} GROUP BY id HAVING min(sign) = 1`)) {
    const sql = `SELECT plan, hex(event_rows) FROM ${table} WHERE id = ${literal(id)} AND sign = 1`;
    for (const [plan, rows] of await server.tuples<[string, string]>(sql)) {
      await apply(connection, JSON.parse(plan), Buffer.from(rows, "hex"));
      await close(connection, id);
    }
  }
}

async function apply(connection: Connection, { columns, days, isJoin, ledger, lossDays }: Plan, rows: Buffer): Promise<void> {
  const added = new Map(days);
  if (added.size > 0) {
    await countChange(connection, added.keys(), () => ({ begun: 1 }));
    await connection.server.send(`INSERT INTO ${connection.table("events")} (${columns}) FORMAT RowBinary`, rows);
    await countChange(connection, added.keys(), (day) => ({ ended: 1, added: added.get(day), joins: Number(isJoin) }));
  }
  await connection.insert("segments", ledger);
  await countChange(connection, new Set(lossDays), () => ({ noted: 1 }));
}

function close(connection: Connection, id: number): Promise<void> {
  return connection.insert("open_batches", [{ id, sign: -1, plan: "", event_rows: "" }]);
}
