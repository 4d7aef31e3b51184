import fc from "fast-check";
import { beforeAll, expect, test, vi } from "vitest";
import { anyAggregate, anyFilter, RUNS, START_MS, sampleEvents } from "../../db/testing/store-samples";
import { addEvents, testWorkspace } from "../../db/testing/workspace";
import { DAY_MS } from "../../lib/time/periods";
import { holdingEvents } from "./holding-reader";

const SITE = { domains: ["wiki.example", "mirror.example"] };
const SHARED = { ...SITE, shared: true };
const PART = { ...SHARED, fromMs: START_MS + 3 * DAY_MS, toMs: START_MS + 15 * DAY_MS };
const RESOURCES = { resources: ["wiki.example/a", "wiki.example/page/1"], sources: ["squid"], evals: ["coding"] };
const workspace = testWorkspace();
const { store } = workspace;

beforeAll(async () => {
  await store.saveRuns(RUNS);
  await addEvents(workspace, sampleEvents(900, 4));
});

test.each([SHARED, PART, RESOURCES])("a reader that holds %j gives SQLite's answers in SQLite's order", async (whole) => {
  const reader = holdingEvents(store, whole);
  for (const [index, sample] of fc.sample(anyAggregate, { numRuns: 400, seed: 21 }).entries()) {
    const keys = [...sample.measures, ...sample.by];
    const query = {
      ...sample,
      filter: { ...whole, ...sample.filter },
      having: index % 3 === 0 ? { [keys[0]]: { min: 1, below: 40 } } : undefined,
      orderBy: { key: keys[index % keys.length], descending: index % 2 === 0 },
      ...(index % 5 === 0 && { limit: 3, offset: 1 }),
    };
    expect(await reader.aggregate(query), JSON.stringify(query)).toEqual(await store.aggregate(query));
  }
  for (const [index, conditions] of fc.sample(anyFilter, { numRuns: 100, seed: 22 }).entries()) {
    const query = { filter: { ...whole, ...conditions }, limit: 9, newestFirst: index % 2 === 0 };
    const first = await store.scan(query);
    const next = { ...query, after: first.at(-1) };
    expect([await reader.scan(query), await reader.scan(next)], JSON.stringify(query)).toEqual([first, await store.scan(next)]);
  }
});

test("it reads the events once, and leaves every other question to the store", async () => {
  const spied = { scan: vi.fn((query) => store.scan(query)), aggregate: vi.fn((query) => store.aggregate(query)) };
  const reader = holdingEvents(spied, SHARED);
  const ask = (filter) => reader.aggregate({ filter, by: ["resource"], measures: ["actors"] });
  const calls = () => [spied.scan.mock.calls.length, spied.aggregate.mock.calls.length];

  await ask(SITE);
  expect(calls()).toEqual([0, 1]);
  const answers = await Promise.all([
    ask(SHARED),
    ask({ ...SHARED, actors: ["run-a"] }),
    reader.scan({ filter: SHARED, limit: 1 }),
  ]);
  expect(answers.map(({ length }) => length)).not.toContain(0);
  expect(calls()).toEqual([1, 1]);
});

test("it holds nothing where there are too many events", async () => {
  const spied = { scan: (query) => store.scan(query), aggregate: vi.fn((query) => store.aggregate(query)) };
  const query = { filter: SHARED, by: [], measures: ["events"] };
  expect(await holdingEvents(spied, SHARED, 10).aggregate(query)).toEqual(await store.aggregate(query));
  expect(spied.aggregate).toHaveBeenCalledOnce();
});
