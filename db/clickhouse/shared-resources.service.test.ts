import { expect, onTestFinished, test, vi } from "vitest";
import { anEvent } from "../../lib/event/testing/events";
import { START_MS } from "../testing/store-samples";
import { readDays } from "./days";
import { SharedResources } from "./shared-resources";
import { add, clickHouseForTests } from "./testing/stores";

const { openStore } = clickHouseForTests(1);
const WHILE_SHARED = [{ fromMs: START_MS, toMs: START_MS + 1001 }];
const WITH_LATECOMER = [{ fromMs: START_MS, toMs: START_MS + 5001 }];

async function aSharedPage() {
  const store = openStore();
  const url = "https://wiki.example/page";
  await add(store, [
    anEvent({ url, timeMs: START_MS, run: "writer", method: "POST", access: "write" }),
    anEvent({ url, timeMs: START_MS + 1000, run: "reader" }),
  ]);
  await store.refreshRollups();
  const connection = await store.connect();
  const days = await readDays(connection);
  const shared = new SharedResources(connection);
  const stretches = async (asOf = days) => (await shared.select(asOf, {})).stretches;
  async function readAgain() {
    await add(store, [anEvent({ url, timeMs: START_MS + 5000, run: "latecomer" })]);
    await store.refreshRollups();
    return readDays(connection);
  }
  return { searches: vi.spyOn(connection.server, "tuples"), shared, stretches, readAgain };
}

/** Stops the clock, lets a first search take some time on it, and then has the day rebuilt. */
async function afterASearchOf(tookMs) {
  const page = await aSharedPage();
  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const first = page.stretches();
  clock.mockReturnValue(tookMs);
  await first;
  return { ...page, clock, rebuilt: await page.readAgain() };
}

test("questions that are asked at once share one search of history", async () => {
  const { searches, stretches } = await aSharedPage();
  expect(await Promise.all([stretches(), stretches()])).toEqual([WHILE_SHARED, WHILE_SHARED]);
  expect(searches).toHaveBeenCalledTimes(1);
});

test("a search that failed is made again", async () => {
  const { searches, stretches } = await aSharedPage();
  searches.mockRejectedValueOnce(new Error("Down."));
  await expect(stretches()).rejects.toThrow("Down.");
  expect(await stretches()).toEqual(WHILE_SHARED);
});

test("a quick search is made again as soon as a day is rebuilt", async () => {
  const { stretches, rebuilt } = await afterASearchOf(100);
  expect(await stretches(rebuilt)).toEqual(WITH_LATECOMER);
});

test("a slow search stands for ten times as long as it took", async () => {
  const { stretches, rebuilt, clock } = await afterASearchOf(1000);
  clock.mockReturnValue(10_999);
  expect(await stretches(rebuilt)).toEqual(WHILE_SHARED);
  clock.mockReturnValue(11_000);
  expect(await stretches(rebuilt)).toEqual(WITH_LATECOMER);
});

test("the process that judges the days never gets an old answer", async () => {
  const { shared, stretches, rebuilt } = await afterASearchOf(1000);
  shared.neverLag();
  expect(await stretches(rebuilt)).toEqual(WITH_LATECOMER);
});
