import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { anEvent } from "../../../lib/event/testing/events";
import { StoreUnavailableError } from "../../../lib/store/event-store";
import { scanAll } from "../../../lib/store/scan-all";
import { DAY_MS } from "../../../lib/time/periods";
import { startCurrentEngine } from "../../../scripts/clickhouse/current-engine.mjs";
import { startClickHouse } from "../../../scripts/clickhouse/loopback.mjs";
import { restoreTables } from "../../../scripts/clickhouse/saved-tables.mjs";
import { aggregate, select } from "../../testing/reference-model";
import { anyAggregate } from "../../testing/store-samples";
import { readProperties } from "../schema";
import { Server } from "../server";
import { TABLES } from "../tables";
import { add, clickHouseForTests, countEvents } from "../testing/stores";
import { MIGRATIONS } from ".";

// What version 1 stored from a synthetic log of ten days, of which it pruned the first three.
const SAVED = "e2e/upgrades/fixtures/history-1/clickhouse";
const START_MS = Date.UTC(2026, 2, 2);
const UNPRUNED = { fromMs: START_MS + 3 * DAY_MS };
const exported = JSON.parse(gunzipSync(readFileSync(`${SAVED}/exports.json.gz`)));

const inAnyOrder = (rows) => rows.map((row) => JSON.stringify(Object.entries(row).sort())).sort();
const runsOf = async (store, filter) => (await scanAll(store, filter)).map(({ run }) => run);

/** Each table as a server describes it, whatever the order of its columns. */
async function tablesOf(server, database) {
  const [tables, columns] = await Promise.all([
    server.tuples(`SELECT name, engine_full FROM system.tables WHERE database = '${database}' ORDER BY name`),
    server.tuples(`SELECT table, name, type FROM system.columns WHERE database = '${database}' ORDER BY name`),
  ]);
  return tables.map(([name, engine]) => ({
    name,
    engine: engine.replace(database, "").replace(/, fsync_after_insert.*|[()]/g, ""),
    columns: columns.filter(([table]) => table === name).map(([, column, type]) => `${column} ${type}`),
  }));
}

async function expectDefinedTables(store) {
  const connection = await store.connect();
  const { server, target } = connection;
  const defined = `${target.database}_defined`;
  await server.run(`CREATE DATABASE ${defined}`);
  for (const [name, { columns, engine, shardBy }] of Object.entries(TABLES)) {
    const list = Object.entries(columns).map((column) => column.join(" "));
    const create = (table, how) => server.run(`CREATE TABLE ${defined}.${table} (${list}) ENGINE = ${how}`);
    await create(connection.localName(name), engine);
    if (target.cluster) await create(name, `Distributed('${target.cluster.name}', '${defined}', '${name}_local', ${shardBy})`);
  }
  for (const shard of connection.shards)
    expect(await tablesOf(shard, target.database), "Add a migration.").toEqual(await tablesOf(server, defined));
  const schema = JSON.parse((await readProperties(connection)).get("schema"));
  expect(schema).toEqual({ version: MIGRATIONS.length, createdMs: expect.any(Number) });
}

async function expectSavedHistory(store) {
  expect((await scanAll(store, { scope: "all" })).map(({ url }) => url)).toEqual(exported.events.map(({ url }) => url));
  const byHop = await store.aggregate({ filter: {}, by: ["domain"], measures: ["requests", "writes", "runs", "bytesSent"] });
  expect(inAnyOrder(byHop)).toEqual(
    inAnyOrder(
      exported.destinations.map(({ domain, requests, writes, runs, bytes_sent }) => ({
        domain,
        requests,
        writes,
        runs,
        bytesSent: bytes_sent,
      })),
    ),
  );
  // These come from three different rollups.
  for (const measure of ["events", "runs", "destinations"]) {
    const [{ events }] = await store.aggregate({ filter: {}, by: [], measures: [measure, "events"] });
    expect(events).toBe(exported.files[0].stored);
  }
  expect(await runsOf(store, { destinations: ["wiki.example"], relayed: true })).toEqual([
    "wiki-relayed-reader",
    "wiki-relayed-writer",
  ]);
  expect(await countEvents(store, { destinations: ["papers.example"], ...UNPRUNED })).toBe(1);
  expect(await runsOf(store, { destinations: ["board.example"], written: true })).toEqual(
    expect.arrayContaining(["board-author", "board-reader", "board-late-reader"]),
  );
}

describe.each([
  ["two shards", 2, startClickHouse],
  ["one server", 1, startClickHouse],
  ["the current engine", 1, startCurrentEngine],
])("%s", (name, shards, start) => {
  const { newSettings, openStore } = clickHouseForTests(shards, start);

  async function savedDatabase() {
    const settings = newSettings();
    await restoreTables(`${SAVED}/tables.json.gz`, settings);
    return settings;
  }

  test("a new database has the tables that the code defines, synced where the server can", async () => {
    const store = openStore();
    await expectDefinedTables(store);
    const { server, target } = await store.connect();
    const synced = await server.tuples(
      `SELECT name FROM system.tables WHERE database = '${target.database}' AND engine_full LIKE '%fsync_after_insert = 1, fsync_part_directory = 1%'`,
    );
    const expected = start === startCurrentEngine ? Object.keys(TABLES).filter((table) => table !== "workers") : [];
    expect(synced.flat().sort()).toEqual(expected.sort());
  });

  test("version 1's database is upgraded by two processes at once, and then answers as the reference model does", async () => {
    const settings = await savedDatabase();
    const [store, other] = [openStore(settings), openStore(settings)];
    await Promise.all([store.connect(), other.connect()]);
    await expectDefinedTables(store);
    await expectSavedHistory(store);

    const events = await scanAll(store, { scope: "all" });
    const sites = ["wiki.example", "papers.example", "jina.ai"];
    const filters = [
      { destinations: sites },
      { domains: sites },
      { excludeDestinations: sites },
      { written: true },
      { relayed: true },
      { destinations: sites, relayed: true, access: ["read"] },
      { actors: ["wiki-relayed-reader", "evader"] },
      { anyOf: [{ destinations: ["drop.example"] }, { domains: ["jina.ai"], written: true }] },
    ];
    for (const [index, query] of fc.sample(anyAggregate, { numRuns: 27, seed: 6 }).entries()) {
      // Most start inside an hour, which takes the events themselves.
      const filter = { ...filters[index % filters.length], fromMs: UNPRUNED.fromMs + (index % 3) };
      const expected = aggregate(events, { ...query, filter });
      expect(inAnyOrder(await store.aggregate({ ...query, filter })), JSON.stringify(filter)).toEqual(inAnyOrder(expected));
      if (index < filters.length) expect(await scanAll(store, filter)).toEqual(select(events, filter));
    }

    const resource = events.find(({ domain }) => domain === "board.example").resource.replace("board", "gone");
    await add(store, [anEvent({ timeMs: UNPRUNED.fromMs, run: "latecomer", host: "gone.example", resource })]);
    await store.refreshRollups();
    expect(await runsOf(store, { destinations: ["gone.example"], written: true }), "a pruned write").toEqual(["latecomer"]);
    const kept = select(events, { domains: ["wiki.example"] }).length;
    await store.prune(START_MS / DAY_MS + 10, ["wiki.example"]);
    expect(await scanAll(store, {})).toHaveLength(kept);
  });

  if (name !== "two shards") return;

  test("an upgrade that is killed again and again ends whole", async () => {
    const settings = await savedDatabase();
    const killed = new StoreUnavailableError("Killed.");
    const pending = [];
    let changesLeft = 0;
    for (const method of ["run", "send", "tuples"]) {
      const real = Server.prototype[method];
      const spy = vi.spyOn(Server.prototype, method).mockImplementation(async function (...args) {
        if (changesLeft <= 0) throw killed;
        if (method !== "tuples") changesLeft--;
        return pending[pending.push(real.apply(this, args)) - 1];
      });
      onTestFinished(() => spy.mockRestore());
    }
    // Each process gets further than the one before it, since filling a table or building the days takes many changes in a row.
    let kills = 0;
    for (let isDone = false; !isDone; kills++) {
      changesLeft = kills + 1;
      isDone = await openStore(settings)
        .connect()
        .then(Boolean, (error) => (error === killed ? false : Promise.reject(error)));
      changesLeft = 0;
      await Promise.allSettled(pending);
    }
    expect(kills).toBeGreaterThan(10);
    changesLeft = Number.POSITIVE_INFINITY;
    const store = openStore(settings);
    await expectDefinedTables(store);
    await expectSavedHistory(store);
  });

  test("a worker with only a URL waits for the upgrade", async () => {
    const settings = await savedDatabase();
    const worker = openStore({ url: settings.url });
    await expect(worker.days()).rejects.toThrow(StoreUnavailableError);
    await openStore(settings).connect();
    expect(await worker.days()).toHaveLength(10);
  });
});
