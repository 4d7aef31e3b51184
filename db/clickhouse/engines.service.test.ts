import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { anEvent } from "../../lib/event/testing/events";
import { scanAll } from "../../lib/store/scan-all";
import { DAY_MS, dayOf } from "../../lib/time/periods";
import { startCurrentEngine } from "../../scripts/clickhouse/current-engine.mjs";
import { startClickHouse } from "../../scripts/clickhouse/loopback.mjs";
import { aggregate, select } from "../testing/reference-model";
import { START_MS } from "../testing/store-samples";
import { aRun } from "../testing/workspace";
import { dropOldBuilds, KEEP_RETIRED_MS } from "./old-builds";
import { literal } from "./sql";
import { add, clickHouseForTests, countEvents, replace } from "./testing/stores";

// What the contract's small samples do not reach, and what may differ between ClickHouse versions.

describe.each([
  ["two shards", startClickHouse],
  ["the current engine behind Distributed tables", startCurrentEngine],
])("%s", { timeout: 300_000 }, (_name, start) => {
  const { openStore } = clickHouseForTests(2, start);

  test("reads every literal as the bytes that it stands for", async () => {
    const { server } = await openStore().connect();
    const texts = [
      ...fc.sample(fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: "binary-ascii" })), { numRuns: 300, seed: 5 }),
      ...["\\", "\\'", "' OR 1 --", "/*", "{a:String}", "$$", "\0", "\\N", "\ud800", "a\nFORMAT TSV"],
    ];
    const rows = await server.tuples(`SELECT hex(arrayJoin(${literal(texts)}))`);
    expect(rows.flat()).toEqual(texts.map((text) => Buffer.from(text).toString("hex").toUpperCase()));
  });

  test("keeps hostile text as text, in events, runs and filters", async () => {
    const store = openStore();
    const text = `'"\\\t\n\0\u2028😀${"long".repeat(9000)}`;
    const event = anEvent({ host: "a.example", url: `https://a.example/${text}`, run: text, method: text, durationMs: 0.25 });
    await store.saveRuns([aRun(text, { eval: text, task: "half \ud800" })]);
    await add(store, [event, anEvent()]);
    await store.refreshRollups();
    const filter = { actors: [text], evals: [text], methods: [text] };
    expect(await store.scan({ filter: { ...filter, resources: [event.resource] }, limit: 9 })).toEqual([
      { ...event, destination: "a.example", eval: text, model: null, task: "half \ufffd" },
    ]);
    expect(await store.aggregate({ filter, by: ["run"], measures: ["events"] })).toEqual([{ run: text, events: 1 }]);
  });

  test("takes long lists, hundreds of days and pages that span them", async () => {
    const store = openStore();
    const events = Array.from({ length: 12_000 }, (_, index) => ({
      ...anEvent({
        timeMs: START_MS + (index < 210 ? index * 4 * DAY_MS : index * 1000),
        url: `https://site-${index % 300}.example/`,
        run: `run-${index % 701}`,
        connection: 2 ** 40 + index,
        access: index < 600 ? "write" : "read",
      }),
      destination: `site-${index % 300}.example`,
      eval: null,
      model: null,
      task: null,
    }));
    await add(store, events);
    expect(await add(store, events)).toEqual({ duplicates: events.length });
    await store.refreshRollups();

    const some = events.slice(0, 260);
    const list = (field) => some.map((event) => event[field]);
    for (const filter of [{}, { connections: list("connection") }, { domains: list("domain"), actors: list("run") }]) {
      expect(await scanAll(store, filter)).toEqual(select(events, filter));
      const query = { filter, by: [], measures: ["events", "runs", "destinations"] };
      expect(await store.aggregate(query)).toEqual(aggregate(events, query));
    }
    const firstWrites = new Map(
      select(events.slice(0, 600), {})
        .map(({ resource, timeMs }) => [resource, timeMs])
        .reverse(),
    );
    expect(await countEvents(store, { written: true })).toBe(
      events.filter((e) => e.timeMs >= firstWrites.get(e.resource)).length,
    );
  });

  test("never shows a replaced version, also once its successor is pruned", async () => {
    const store = openStore();
    const [renamed, removed, kept] = [1, 2, 3].map(() => anEvent({ host: "evidence.example", timeMs: START_MS }));
    const { shards } = await store.connect();
    // Merges would hide the fault by dropping the old rows. Mutations need them running again.
    const merges = (verb) => Promise.all(shards.map((shard) => shard.run(`SYSTEM ${verb} MERGES`)));
    await merges("STOP");
    await add(store, [renamed, removed, kept]);
    await replace(
      store,
      [renamed, removed, kept],
      [
        { ...renamed, domain: "other.example" },
        { ...kept, access: "write" },
      ],
    );
    for (const access of ["read", "write"]) await replace(store, [kept], [{ ...kept, access }]);
    const evidence = async () => (await scanAll(store, { domains: ["evidence.example"] })).map(({ fingerprint }) => fingerprint);
    expect(await evidence()).toEqual([kept.fingerprint]);
    await merges("START");
    expect(await store.prune(dayOf(START_MS) + 1, ["evidence.example"])).toEqual({ deleted: 1 });
    expect(await evidence()).toEqual([kept.fingerprint]);
  });

  test("finds stored reads written once a late write arrives, until it is taken back, and prunes its copies of them", async () => {
    const store = openStore();
    const at = (day, fields) => anEvent({ timeMs: START_MS + day * DAY_MS, url: "https://wiki.example/notes", ...fields });
    const connection = await store.connect();
    const copies = async () =>
      (await connection.server.tuples(`SELECT DISTINCT day FROM ${connection.table("written_resource_events")}`)).length;
    const write = at(0, { run: "writer", access: "write" });
    for (const events of [[at(1, { run: "reader" }), at(2, { run: "other" })], [write]]) {
      await add(store, events);
      await store.refreshRollups();
    }
    const runs = async () => (await scanAll(store, { written: true })).map(({ run }) => run);
    expect([await runs(), await copies()]).toEqual([["writer", "reader", "other"], 3]);
    await replace(store, [write], []);
    await store.refreshRollups();
    expect(await runs()).toEqual([]);
    await add(store, [write]);
    await store.prune(dayOf(START_MS) + 2, []);
    expect([await runs(), await copies()]).toEqual([["other"], 1]);
  });

  test("drops a replaced build once no query can be reading it", async () => {
    const store = openStore();
    for (const _ of [1, 2, 3]) {
      await add(store, [anEvent()]);
      await store.refreshRollups();
    }
    const connection = await store.connect();
    const builds = async () =>
      (await connection.server.tuples(`SELECT DISTINCT build FROM ${connection.table("daily_traffic")}`)).length;
    await dropOldBuilds(connection, Date.now() - KEEP_RETIRED_MS);
    expect(await builds()).toBe(3);
    await dropOldBuilds(connection, Date.now() + 2 * KEEP_RETIRED_MS);
    expect(await builds()).toBe(1);
    expect(await countEvents(store)).toBe(3);
  });
});
