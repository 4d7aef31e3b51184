// What the pipeline must get right when its events are in ClickHouse, where other hosts write too and nothing is a transaction.
import { describe, expect, onTestFinished, test } from "vitest";
import { add, clickHouseForTests, cutShort, reading } from "../db/clickhouse/testing/stores";
import { aRun, testWorkspace } from "../db/testing/workspace";
import { closeWorkspace, openWorkspace } from "../db/workspace";
import { Normaliser } from "../lib/event/normalise";
import { defaultSettings } from "../lib/settings/settings";
import { scanAll } from "../lib/store/scan-all";
import { DAY_MS, dayOf } from "../lib/time/periods";
import { analyse } from "./analyse";
import { Pipeline, storeArrivals } from "./pipeline";
import { previewReprocess } from "./preview";
import { revise } from "./reconcile";
import { logFolder, START_MS, squidLine } from "./testing/logs";

const { servers, newSettings, openStore } = clickHouseForTests(2);
const normalise = new Normaliser(defaultSettings()).forFile({ source: "sensor", path: "sensor.log" });

function record(fingerprint, role, fields) {
  const unset = { durationMs: null, host: null, method: null, url: null, status: null, user: null, headerRun: null };
  const flow = { type: "flow", layer: "network", timeMs: START_MS, client: "10.1.0.4", destIp: "203.0.113.7", port: 80 };
  const bytes = { bytesSent: null, bytesReceived: null };
  const connection = { key: "one", role, gapMs: 1000 };
  return normalise({ ...unset, ...flow, ...bytes, decision: "allowed", connection, ...fields }, fingerprint, 1);
}

const TOTALS = record(1, "totals", { bytesSent: 700, bytesReceived: 9000 });
const REQUEST = record(2, "request", { type: "request", host: "a.example", method: "GET", url: "http://a.example/page" });

/** As a worker reads a file with one record: it asks the ledger, and stores what that lacks. */
async function read(store, joinable) {
  const { segment } = reading("all", 0, `${joinable.fingerprint}.log`);
  if ((await store.segments(segment.head)).length > 0) return;
  const log = { identity: { path: segment.path, source: null, run: null }, formats: [], otherLogs: [], isRetimed: false };
  const batch = { ...log, events: [], joinable: [joinable], runs: [], remarks: [], supersedes: null, segment };
  await storeArrivals({ store }, [{ batch, counts: { ...segment.counts } }]);
}

const stored = (store) => scanAll(store, { scope: "all" });
const JOINED = { url: "http://a.example/page", bytesSent: 700 };

describe("a worker that is killed while it joins", () => {
  async function expectJoinedOnce(store) {
    await store.refreshRollups();
    expect(await stored(store)).toMatchObject([JOINED]);
    expect(await store.aggregate({ filter: {}, by: [], measures: ["events", "bytesSent"] })).toEqual([
      { events: 1, bytesSent: 700 },
    ]);
    expect((await store.files()).map(({ counts }) => [counts.stored, counts.merged, counts.duplicate])).toEqual([
      [1, 0, 0],
      [0, 1, 0],
    ]);
  }

  test.each([
    ["the removal", 1, "the next worker"],
    ["the joined event", 0, "the next worker"],
    ["the removal", 1, "the dashboard"],
  ])("after only %s (%i) reached its shard loses and doubles nothing, once %s comes", async (_half, deleted, healer) => {
    const settings = newSettings();
    const [killed, successor] = [openStore(settings), openStore(settings)];
    await read(killed, TOTALS);
    const connection = await killed.connect();
    const { server } = connection;
    const events = connection.table("events");
    const send = server.send.bind(server);
    server.send = async (sql, data) => {
      if (!sql.startsWith(`INSERT INTO ${events} `)) return send(sql, data);
      await server.run(`CREATE TABLE ${events}_sent AS ${events} ENGINE = Memory`);
      await send(sql.replace(events, `${events}_sent`), data);
      await server.run(`INSERT INTO ${events} SELECT * FROM ${events}_sent WHERE deleted = ${deleted}`);
      throw new Error("Killed.");
    };
    await expect(read(killed, REQUEST)).rejects.toThrow("Killed.");
    expect(await stored(successor)).toHaveLength(deleted ? 0 : 2);
    if (healer === "the next worker") await read(successor, REQUEST);
    await expectJoinedOnce(successor);
  });

  test.each([1, 2, 4, 5])("after insert %i loses and doubles nothing", async (nth) => {
    const settings = newSettings();
    const [killed, successor] = [openStore(settings), openStore(settings)];
    await read(killed, TOTALS);
    expect(await cutShort(killed, { nth, isTaken: true }, () => read(killed, REQUEST))).toBe(true);
    await read(successor, REQUEST);
    await expectJoinedOnce(successor);
  });
});

describe.each([
  ["changes it", REQUEST, TOTALS],
  ["replaces it", TOTALS, REQUEST],
])("while the dashboard's host revises an event, a join that %s", (_what, first, second) => {
  /** Does something else just before a store's next batch is looked up, or just before its rows are sent. */
  async function interrupt(store, moment, other) {
    const { server } = await store.connect();
    const [object, method] = moment === "lookup" ? [store, "write"] : [server, "send"];
    const real = object[method].bind(object);
    object[method] = async (...args) => {
      Reflect.deleteProperty(object, method);
      await other();
      return real(...args);
    };
  }

  async function hosts() {
    const settings = newSettings();
    const [worker, store] = [openStore(settings), openStore(settings)];
    await store.saveRuns([aRun("tenant", { clientIp: "10.1.0.4" })]);
    await read(worker, first);
    return { worker, dashboard: { ...testWorkspace(), store } };
  }

  test.each(["lookup", "insert"])("and comes before the revision's %s loses neither change", async (moment) => {
    const { worker, dashboard } = await hosts();
    await dashboard.store.refreshRollups();
    await interrupt(dashboard.store, moment, () => read(worker, second));
    for (const _ of [1, 2]) await analyse(dashboard);
    expect(await stored(worker)).toMatchObject([{ ...JOINED, run: "tenant" }]);
  });

  test("and is overtaken by the revision loses neither change", async () => {
    const { worker, dashboard } = await hosts();
    await interrupt(worker, "insert", () => analyse(dashboard));
    await read(worker, second);
    await analyse(dashboard);
    expect(await stored(worker)).toMatchObject([{ ...JOINED, run: "tenant" }]);
  });

  test("leaves one event where the revision makes a write of it", async () => {
    const { worker, dashboard } = await hosts();
    await interrupt(dashboard.store, "insert", () => read(worker, second));
    await revise(dashboard.store, {}, (event) => (event.url ? { ...event, access: "write" } : { ...event, port: 81 }));
    expect(await stored(worker)).toMatchObject([JOINED]);
  });
});

describe("a dry run", () => {
  const quiet = { command: "test", say() {} };

  async function history() {
    const { pathOf, write } = logFolder();
    const clickhouse = newSettings();
    async function open(settings) {
      const config = write("config.yaml", JSON.stringify({ clickhouse, ...settings }));
      const workspace = await openWorkspace({ db: pathOf("test.db"), config });
      onTestFinished(() => closeWorkspace(workspace));
      return workspace;
    }
    // Of 40 runs a day, 12 visit the usual site, and on the last day 12 a new one. Only the pruned days tell the two apart.
    const visits = (day, host, count, first = 0) =>
      Array.from({ length: count }, (_, index) => first + index).map((run) =>
        squidLine((day * DAY_MS) / 1000 + run * 600, { url: `http://${host}/${run}`, user: `run-${day}-${run}` }),
      );
    const days = Array.from({ length: 10 }, (_, day) => [
      ...visits(day, "docs.example", 40),
      ...visits(day, "usual.example", 12),
    ]);
    const log = [...days.flat(), ...visits(9, "new.example", 12, 20)];
    const first = await open({});
    await new Pipeline(first, quiet).ingest([write("access.log", log.join(""))], {});
    await first.store.prune(dayOf(START_MS) + 9, []);
    const database = clickhouse.url.split("/").at(-1);
    return {
      clickhouse,
      database,
      workspace: await open({
        sites: [{ host: "new.example", access: "likely_write" }],
        detection: { dormant_hot: { runs_per_task: 1 } },
      }),
    };
  }

  test("goes by pruned days too, names what reprocessing then does, and changes nothing", async () => {
    const { database, workspace } = await history();
    const state = () =>
      Promise.all(
        servers().shards.flatMap((shard) => [
          shard.query("SHOW DATABASES"),
          shard.query(
            `SELECT table, max(max_block_number) FROM system.parts WHERE database = '${database}' GROUP BY table ORDER BY table`,
          ),
        ]),
      );
    const outcome = ({ alerts: { added, changed, retired }, ...counts }) => ({
      ...counts,
      added: added.map(({ subject, signals }) => `${subject.name} ${signals.map(({ kind }) => kind)}`).sort(),
      others: changed.length + retired.length,
    });
    const before = await state();
    const preview = outcome(await previewReprocess(workspace, quiet));
    expect(await state()).toEqual(before);
    expect(preview).toEqual({
      changedEvents: 12,
      prunedDays: 9,
      added: [expect.stringMatching(/^new\.example .*dormant_hot/)],
      others: 0,
    });
    expect(outcome(await new Pipeline(workspace, quiet).reprocess())).toEqual(preview);
  });

  test("leaves a database of its copy's name alone if that has events", async () => {
    const { clickhouse, workspace } = await history();
    const namesake = openStore({ ...clickhouse, url: `${clickhouse.url}_dry_run` });
    await add(namesake, [REQUEST]);
    await expect(previewReprocess(workspace, quiet)).rejects.toThrow("holds events of its own");
    expect(await stored(namesake)).toHaveLength(1);
  });
});
