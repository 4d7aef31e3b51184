import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { anEvent } from "../../../lib/event/testing/events";
import { DAY_MS, dayOf, periodOfDays } from "../../../lib/time/periods";
import { ranking } from "../../testing/reference-model";
import { START_MS } from "../../testing/store-samples";
import { addEvents, aRun, testWorkspace } from "../../testing/workspace";
import { MAX_BLOCK_ROWS, packColumn, unpackColumn } from "./columns";

test("a column keeps its numbers, in the narrowest width that holds them", () => {
  const edges = [0, 255, 256, 65_535, 65_536, 2 ** 31, 2 ** 32 - 1, 2 ** 32, 2 ** 53, 0.5, -1];
  expect(edges.map((value) => packColumn(Float64Array.of(value)).length)).toEqual([1, 1, 2, 2, 4, 4, 4, 8, 8, 8, 8]);
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...edges), { minLength: 1, maxLength: 4 }), (values) => {
      const unpacked = new Float64Array(values.length);
      unpackColumn(packColumn(Float64Array.from(values)), values.length, unpacked);
      expect([...unpacked]).toEqual(values);
    }),
    { seed: 1 },
  );
});

// Enough for several blocks of one kind in a day, and for groups in several buckets. Runs return on the second day.
const events = fc
  .sample(fc.record({ site: fc.nat(399), run: fc.nat(299), chance: fc.nat(19) }), { numRuns: 14_000, seed: 2, unbiased: true })
  .map(({ site, run, chance }, index) =>
    anEvent({
      timeMs: START_MS + (index < 11_000 ? 0 : DAY_MS) + index,
      fingerprint: index,
      host: `${chance % 2 ? "www" : "api"}.site-${site % 7 === 0 ? 0 : site}.example`,
      run: run < 290 ? `run-${run}` : null,
      client: run < 298 ? `10.0.0.${run % 250}` : null,
      decision: chance === 0 ? "denied" : "allowed",
      bytesReceived: site % 3 === 0 ? null : site * chance,
    }),
  )
  .map((event) => ({ ...event, destination: event.domain, eval: null, task: null, ...labelsOf(event.run) }));

/** A third of the runs have no task. The others share a few, whose names recur in a small eval. */
function labelsOf(run) {
  const number = Number(run?.slice(4) ?? 0);
  return number % 3 === 0 ? {} : { eval: number % 50 === 1 ? "small" : null, task: `task-${number % 35}` };
}

const BOTH_DAYS = { ...periodOfDays(dayOf(START_MS), dayOf(START_MS) + 1), sources: [events[0].source] };
const DESTINATIONS = ["site-0.example", "site-5.example", "site-398.example"];
const MEASURES = ["events", "denied", "bytesReceived", "firstMs", "lastMs", "runs", "actors", "tasks", "destinations"];

const { store, db } = testWorkspace();
const sqlite = db.$client;
beforeAll(async () => {
  await store.saveRuns(Array.from({ length: 290 }, (_, number) => aRun(`run-${number}`, labelsOf(`run-${number}`))));
  await addEvents({ store }, events);
  // Without them, only the blocks can give the right answers.
  sqlite.exec("DELETE FROM daily_traffic; DELETE FROM event_rows");
});

test("the sample fills more than one block of a kind", () => {
  expect(sqlite.prepare("SELECT count(*) FROM traffic_blocks WHERE length = ?").pluck().get(MAX_BLOCK_ROWS)).toBe(2);
});

test.each([
  [[], {}],
  [["destination"], {}],
  [["actor", "run"], {}],
  [["destination", "dayMs", "decision"], {}],
  [["destination"], { destinations: DESTINATIONS }],
  [["actor", "run"], { destinations: DESTINATIONS, hosts: ["www.site-0.example"] }],
  [["dayMs"], { excludeDestinations: DESTINATIONS, actors: ["run-3", "10.0.0.41"] }],
  [["destination"], { unattributed: true }],
  [[], { actors: ["nobody"] }],
])("groups by %j under %j are those of the events", async (by, conditions) => {
  const query = { filter: { ...BOTH_DAYS, ...conditions }, by, measures: MEASURES, orderBy: { key: "events" } };
  expect(await store.aggregate(query)).toEqual(ranking(events, query));
});

test.each([
  { orderBy: { key: "denied", descending: true }, limit: 10, offset: 5 },
  { orderBy: { key: "bytesReceived" }, limit: 10 },
  { orderBy: { key: "bytesReceived", descending: true }, limit: 20, offset: 220 },
  { orderBy: { key: "destination" }, limit: 5, having: { runs: { min: 20, below: 30 }, bytesReceived: { min: 0 } } },
  { orderBy: { key: "runs" }, limit: 0 },
])("a ranking cut by %j keeps its ties and its unknowns in order", async (cut) => {
  const query = { filter: BOTH_DAYS, by: ["destination"], measures: MEASURES, ...cut };
  expect(await store.aggregate(query)).toEqual(ranking(events, query));
});
