import { describe, expect, test } from "vitest";
import { InputError } from "../../lib/errors";
import { anEvent } from "../../lib/event/testing/events";
import { StoreUnavailableError } from "../../lib/store/event-store";
import { patientStore } from "../../lib/store/patient-store";
import { scanAll } from "../../lib/store/scan-all";
import { DAY_MS } from "../../lib/time/periods";
import { START_MS } from "../testing/store-samples";
import { aRun } from "../testing/workspace";
import { saveProperty } from "./schema";
import { add, clickHouseForTests, countEvents, cutShort, reading, replace } from "./testing/stores";

const { servers, newSettings, openStore } = clickHouseForTests(2);

const someEvents = (count, timeMs = START_MS) => Array.from({ length: count }, (_, index) => anEvent({ timeMs: timeMs + index }));
const countsOf = async (store) => (await store.files()).map(({ path, counts }) => [path, counts.stored, counts.duplicate]);

describe("cut short", () => {
  test.each([1, 2, 3, 4])("at insert %i, a batch counts once when a new worker reads on with other bounds", async (nth) => {
    const settings = newSettings();
    const [killed, successor] = [openStore(settings), openStore(settings)];
    const events = someEvents(30);
    const cut = await cutShort(killed, { nth, isTaken: nth < 4 }, () => add(killed, events.slice(0, 20), reading("short", 20)));
    expect(cut).toBe(true);
    await successor.refreshRollups();
    expect(await add(successor, events, reading("long", 30))).toEqual({ duplicates: 0 });
    await successor.refreshRollups();
    expect(await countEvents(successor)).toBe(30);
    expect(await countsOf(successor)).toEqual([["access.log", 30, 0]]);
  });

  test("events that arrive just after a rebuild reach the rollups once any worker starts writing", async () => {
    const settings = newSettings();
    const [killed, dashboard] = [openStore(settings), openStore(settings)];
    const { server } = await killed.connect();
    const send = server.send.bind(server);
    server.send = async (sql, data) => {
      if (!sql.includes("RowBinary")) return send(sql, data);
      await dashboard.refreshRollups();
      await send(sql, data);
      throw new Error("Killed.");
    };
    await expect(add(killed, someEvents(5))).rejects.toThrow("Killed.");
    await add(openStore(settings), someEvents(1, START_MS + 3 * DAY_MS));
    await dashboard.refreshRollups();
    expect(await countEvents(dashboard)).toBe(6);
  });

  test("a rebuild shows the old totals or the new ones, and never a mixture", async () => {
    const store = openStore();
    await add(store, someEvents(10));
    await store.refreshRollups();
    await add(store, someEvents(10));
    const totals = () =>
      Promise.all(
        [{}, { domains: ["docs.example"] }, { actors: ["run-1"] }, { hosts: ["docs.example"] }].map((filter) =>
          countEvents(store, filter),
        ),
      );
    let nth = 1;
    for (; await cutShort(store, { nth, isTaken: false }, () => store.refreshRollups()); nth++)
      expect(await totals()).toEqual([10, 10, 10, 10]);
    expect(nth).toBeGreaterThan(6);
    expect(await totals()).toEqual([20, 20, 20, 20]);
  });

  test("an import of runs reaches the rollups when it is repeated", async () => {
    const store = openStore();
    await add(store, someEvents(3));
    await store.refreshRollups();
    const save = () => store.saveRuns([aRun("run-1", { eval: "coding" })]);
    expect(await cutShort(store, { nth: 2, isTaken: true }, save)).toBe(true);
    await save();
    await store.refreshRollups();
    expect(await countEvents(store, { evals: ["coding"] })).toBe(3);
  });
});

test("the same batch from two workers at once, refreshed by two hosts at once, counts once", async () => {
  const settings = newSettings();
  const stores = [openStore(settings), openStore(settings)];
  await stores[0].connect();
  const events = someEvents(50);
  await Promise.all(stores.map((store) => add(store, events, reading("one", 50))));
  await Promise.all(stores.map((store) => store.refreshRollups()));
  await stores[0].refreshRollups();
  expect(await countEvents(stores[0])).toBe(50);
  expect(await countsOf(stores[0])).toEqual([["access.log", 50, 0]]);
});

test("a day counts another worker's events before they are in the rollups", async () => {
  const settings = newSettings();
  const [worker, dashboard] = [openStore(settings), openStore(settings)];
  const events = someEvents(5);
  await add(worker, events.slice(0, 2));
  await dashboard.refreshRollups();
  await replace(worker, events.slice(0, 2), events.slice(1));
  expect(await dashboard.days()).toMatchObject([{ events: 4 }]);
});

test.each([0, 1])("with shard %i down nothing is answered, and afterwards nothing is missing", async (index) => {
  const store = openStore();
  await add(store, someEvents(40), reading("one", 40));
  await store.refreshRollups();
  const later = someEvents(40);
  const shard = servers().shards[index];
  await shard.kill();
  try {
    for (const call of [
      () => countEvents(store),
      () => countEvents(store, { resources: ["docs.example/"] }),
      () => store.histogram({}, "events"),
      () => scanAll(store, {}),
      () => store.runs({}),
      () => store.days(),
      () => store.files(),
      () => store.remarks(),
      () => store.workers(),
      () => store.segments("access.log"),
      () => store.refreshRollups(),
      () => add(store, later, reading("two", 40)),
    ]) {
      const error = await call().catch((failure) => failure);
      expect(error, String(call)).toBeInstanceOf(StoreUnavailableError);
      expect(error.message).toMatch(index === 0 ? /does not answer/ : /cannot reach the shard 127\.0\.0\.1:\d+/);
      expect(error.message).not.toContain(servers().password);
    }
  } finally {
    await shard.start();
  }
  await add(store, later, reading("two", 40));
  await store.refreshRollups();
  expect(await countEvents(store)).toBe(80);
});

test.each(["events", "daily_traffic"])(
  "a shard that dies just before the insert into %s loses and repeats nothing",
  async (table) => {
    const store = openStore();
    const connection = await store.connect();
    const shard = servers().shards[1];
    for (const method of ["send", "run"]) {
      const real = connection.server[method].bind(connection.server);
      connection.server[method] = async (sql, data) => {
        if (sql.startsWith(`INSERT INTO ${connection.table(table)}`) && outages.length === 0) await shard.kill();
        return real(sql, data);
      };
    }
    const outages = [];
    const worker = patientStore(store, async (_delayMs, cause) => {
      await shard.kill();
      if (outages.push(cause.message) > 3) throw cause;
      await shard.start();
    });
    await add(worker, someEvents(60), reading("one", 60));
    await worker.refreshRollups();
    expect(outages[0]).toMatch(/cannot reach (a|the) shard/);
    expect(await countEvents(store)).toBe(60);
    expect(await countsOf(store)).toEqual([["access.log", 60, 0]]);
  },
);

describe("settings that do not fit", () => {
  test("another program's tables are left alone", async () => {
    const [shard] = servers().shards;
    await shard.query("CREATE DATABASE taken");
    await shard.query("CREATE TABLE taken.events (id UInt8) ENGINE = Memory");
    await expect(openStore(servers().settings("taken")).days()).rejects.toThrow("another program's tables");
    expect(await shard.query("SHOW TABLES FROM taken")).toBe("events");
  });

  test("a wrong password is refused at once, and not shown", async () => {
    const { url } = newSettings();
    const error = await openStore({ url: url.replace(servers().password, "hunter2") })
      .days()
      .catch((failure) => failure);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(/refuses this user/);
    expect(error.stack).not.toContain("hunter2");
  });

  test("an unknown cluster, or too few shards, creates nothing", async () => {
    const settings = newSettings();
    await expect(openStore({ ...settings, cluster: "other" }).days()).rejects.toThrow(/cluster other .* is not defined/);
    await expect(openStore({ ...settings, shards: [settings.shards[0]] }).days()).rejects.toThrow("has 2 shards");
    expect(await servers().shards[0].query("SHOW DATABASES")).not.toContain(settings.url.split("/").at(-1));
  });

  test("tables without shards are not taken for sharded ones", async () => {
    const settings = newSettings();
    await openStore({ url: settings.url }).days();
    await expect(openStore(settings).days()).rejects.toThrow("was set up without shards");
  });

  test("a worker needs only a URL, of either shard, but cannot refresh with that", async () => {
    const settings = newSettings();
    const dashboard = openStore(settings);
    await dashboard.connect();
    const worker = openStore({ url: settings.url.replace(new URL(settings.url).host, new URL(settings.shards[1]).host) });
    await add(worker, someEvents(20));
    await expect(worker.refreshRollups()).rejects.toThrow("--no-detect");
    await dashboard.refreshRollups();
    expect(await countEvents(dashboard)).toBe(20);
  });

  test("tables of a newer version are left alone", async () => {
    const settings = newSettings();
    await saveProperty(await openStore(settings).connect(), "schema", JSON.stringify({ version: 99 }), 2 ** 52);
    await expect(add(openStore(settings), someEvents(1))).rejects.toThrow("belongs to a newer Egresscope");
  });
});
