import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/**
 * Makes the database of some `clickhouse` settings from a dump, on one server or on shards. A dump is gzipped JSON that gives
 * each table's `columns`, `engine` and `shardBy` as the server showed them, and its `rows` as tab-separated text.
 */
export async function restoreTables(path, { url, cluster, shards = [url] }) {
  const { username, password, pathname } = new URL(url);
  const database = pathname.slice(1);
  async function send(server, body, query) {
    const parameters = query ? `?${new URLSearchParams({ query, insert_distributed_sync: "1" })}` : "";
    const headers = { "X-ClickHouse-User": username || "default", "X-ClickHouse-Key": password };
    const response = await fetch(`${new URL(server).origin}/${parameters}`, { method: "POST", headers, body });
    const answer = await response.text();
    if (!response.ok) throw new Error(answer);
  }

  const tables = Object.entries(JSON.parse(gunzipSync(readFileSync(path))));
  for (const shard of new Set(shards)) {
    await send(shard, `CREATE DATABASE ${database}`);
    for (const [name, { columns, engine, shardBy }] of tables) {
      const create = (table, how) => send(shard, `CREATE TABLE \`${database}\`.${table} (${columns}) ENGINE = ${how}`);
      await create(cluster ? `${name}_local` : name, engine);
      if (cluster) await create(name, `Distributed('${cluster}', '${database}', '${name}_local', ${shardBy})`);
    }
  }
  for (const [name, { rows }] of tables)
    if (rows.trim()) await send(url, rows, `INSERT INTO ${database}.${name} FORMAT TabSeparated`);
}
