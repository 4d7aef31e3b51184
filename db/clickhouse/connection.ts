import { InputError } from "../../lib/errors";
import type { ClickHouseTarget } from "../../lib/store/clickhouse-settings";
import { Server } from "./server";
import type { TableName } from "./tables";

/** The database, whether it is on one server or spread over shards. */
export class Connection {
  /** Takes every query and insert, and passes them on to the shards. */
  readonly server: Server;
  /** The servers that hold the rows. Tables are created, and rows deleted, on each of them. */
  readonly shards: Server[];
  /** Whether the tables turned out to be Distributed, which a worker need not be told. */
  sharded: boolean;
  /** Differs from database to database, so that what was detected on another store is never taken as current. */
  firstRevision = 0;

  constructor(readonly target: ClickHouseTarget) {
    this.server = new Server(target.server);
    this.shards = target.cluster?.shards.map((address) => new Server(address)) ?? [this.server];
    this.sharded = target.cluster !== null;
  }

  /** All that have tables: the shards, and the server if it is none of them. */
  get servers(): Server[] {
    const isShard = this.shards.some(({ address }) => address.origin === this.server.address.origin);
    return isShard ? this.shards : [...this.shards, this.server];
  }

  table(name: TableName): string {
    return `\`${this.target.database}\`.${name}`;
  }

  /** The name of the table that holds one shard's share. */
  localName(name: TableName): string {
    return this.sharded ? `${name}_local` : name;
  }

  localTable(name: TableName): string {
    return `\`${this.target.database}\`.${this.localName(name)}`;
  }

  /** False for a worker that has only the URL of one shard of several. */
  get knowsShards(): boolean {
    return !this.sharded || this.target.cluster !== null;
  }

  requireShards(): void {
    if (this.knowsShards) return;
    throw new InputError(
      "The ClickHouse tables are sharded. Set clickhouse.cluster and clickhouse.shards, or on a worker use ingest --no-detect.",
    );
  }

  async insert(name: TableName, rows: readonly object[]): Promise<void> {
    if (rows.length === 0) return;
    // JSON would spell half of a surrogate pair as an escape that ClickHouse refuses.
    const wellFormed = (_key: string, value: unknown) => (typeof value === "string" ? Buffer.from(value).toString() : value);
    const lines = rows.map((row) => `${JSON.stringify(row, wellFormed)}\n`);
    await this.server.send(`INSERT INTO ${this.table(name)} FORMAT JSONEachRow`, Buffer.from(lines.join("")));
  }

  async close(): Promise<void> {
    await Promise.all([...new Set([this.server, ...this.shards])].map((server) => server.close()));
  }
}
