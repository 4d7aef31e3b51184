import { expect, test, vi } from "vitest";
import { anEvent } from "../../lib/event/testing/events";
import { START_MS } from "../testing/store-samples";
import { readDays } from "./days";
import { SharedResources } from "./shared-resources";
import { add, clickHouseForTests } from "./testing/stores";

const { openStore } = clickHouseForTests(1);
const WHILE_SHARED = [{ fromMs: START_MS, toMs: START_MS + 1001 }];

async function aSharedPage() {
  const store = openStore();
  const url = "https://wiki.example/page";
  await add(store, [
    anEvent({ url, timeMs: START_MS, run: "writer", method: "POST", access: "write" }),
    anEvent({ url, timeMs: START_MS + 1000, run: "reader" }),
  ]);
  await store.settle();
  const connection = await store.connect();
  const days = await readDays(connection);
  const shared = new SharedResources(connection);
  return { searches: vi.spyOn(connection.server, "tuples"), stretches: async () => (await shared.select(days, {})).stretches };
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
