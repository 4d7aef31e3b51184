import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { anEvent } from "../../../lib/event/testing/events";
import { scanAll } from "../../../lib/store/scan-all";
import { DAY_MS, dayOf } from "../../../lib/time/periods";
import { startCurrentEngine } from "../../../scripts/clickhouse/current-engine.mjs";
import { startClickHouse } from "../../../scripts/clickhouse/loopback.mjs";
import { anyAggregate, RUNS, START_MS, sampleEvents } from "../../testing/store-samples";
import { testWorkspace } from "../../testing/workspace";
import { add, clickHouseForTests, cutShort, reading, replace } from "../testing/stores";
import { copyHistory } from "./copy-history";

const DAYS = 6;
const inAnyOrder = (rows) => rows.map((row) => JSON.stringify(Object.entries(row).sort())).sort();
const remark = (reason) => ({ type: "rejected", reason, count: 2, line: 4, text: "x", timeMs: null });

async function history(path = "access.log") {
  const workspace = testWorkspace();
  const events = sampleEvents(600, 3).filter(({ timeMs }) => timeMs < START_MS + DAYS * DAY_MS);
  await workspace.store.saveRuns(RUNS);
  await add(workspace.store, events, { ...reading("one", events.length, path), remarks: [remark("bad time")] });
  const { segment } = reading("half", 0, path);
  await add(workspace.store, [], { segment: { ...segment, provisional: [] }, remarks: [remark("cut")], supersedes: null });
  return { ...workspace, events };
}

/** The days that it copied, and not those that it found there. */
async function copy(db, target) {
  const copied = [];
  await copyHistory(db, target, ({ day, events }) => events !== null && copied.push(day - dayOf(START_MS)));
  return copied;
}

async function expectSame(source, target) {
  for (const ask of [
    (store) => scanAll(store, { scope: "all" }),
    (store) => store.runs({}),
    (store) => store.files(),
    (store) => store.remarks(),
    (store) => store.segments("access.log"),
    async (store) => (await store.days()).map(({ day, events, frozen }) => ({ day, events, frozen })),
  ]) {
    expect(await ask(target), String(ask)).toEqual(await ask(source));
  }
}

describe.each([
  ["two shards", 2, startClickHouse],
  ["the current engine", 1, startCurrentEngine],
])("a copy to %s", (_name, shards, start) => {
  const { openStore } = clickHouseForTests(shards, start);

  test("resumes at the day that was cut short, and later brings over only what changed", async () => {
    const { db, store, events } = await history();
    const target = openStore();
    expect(await cutShort(target, { nth: 12, isTaken: true }, () => copy(db, target))).toBe(true);
    expect(await target.files()).toEqual([]);
    expect(await copy(db, target)).toEqual([2, 3, 4, 5]);
    await expectSame(store, target);

    const [changed, removed] = events.filter(({ timeMs }) => dayOf(timeMs) === dayOf(START_MS) + 1);
    await replace(store, [changed, removed], [{ ...changed, bytesSent: 123 }]);
    await add(store, [anEvent({ timeMs: START_MS + 9 * DAY_MS })], { ...reading("whole", 1), supersedes: "half" });
    expect(await copy(db, target)).toEqual([1, 9]);
    await expectSame(store, target);
  });

  test("brings the rollups of pruned days", async () => {
    const { db, store } = await history();
    await store.prune(dayOf(START_MS) + 3, ["wiki.example"]);
    const target = openStore();
    await copy(db, target);
    await expectSame(store, target);
    for (const query of fc.sample(anyAggregate, { numRuns: 60, seed: 4 })) {
      expect(inAnyOrder(await target.aggregate(query)), JSON.stringify(query)).toEqual(inAnyOrder(await store.aggregate(query)));
    }
  });

  test("reports totals that differ, and mends them in the next run", async () => {
    const { db, store, events } = await history();
    const target = openStore();
    await copy(db, target);
    await replace(target, [events.find(({ timeMs }) => timeMs < START_MS + DAY_MS)], []);
    await expect(copy(db, target)).rejects.toThrow(/totals differ.*\n {2}2026-05-01 events: \d+ in SQLite, \d+ in ClickHouse/);
    expect(await copy(db, target)).toEqual([0]);
    await expectSame(store, target);
  });

  test("refuses a database with another history, or with events of its own", async () => {
    const [{ db }, other] = [await history(), await history("other.log")];
    const target = openStore();
    await copy(db, target);
    await expect(copy(other.db, target)).rejects.toThrow("already holds a copy of another SQLite file");
    await add(target, [anEvent()], reading("live", 1));
    await expect(copy(db, target)).rejects.toThrow("already holds events that were ingested");
  });
});
