import { expect, test } from "vitest";
import { ACCESS_KINDS, WRITE_ACCESS } from "../../../lib/event/event";
import { anEvent } from "../../../lib/event/testing/events";
import { COUNTS } from "../../../lib/store/measures";
import { DAY_MS, mondayOf, periodOfDays } from "../../../lib/time/periods";
import { aggregate } from "../../testing/reference-model";
import { sampleEvents, withRuns } from "../../testing/store-samples";
import { addEvents, testWorkspace } from "../../testing/workspace";

const inAnyOrder = (rows) => rows.map((row) => JSON.stringify(Object.entries(row).sort())).sort();

test("counts under each access and decision are those of the reference model, with and without their zeros", async () => {
  const workspace = testWorkspace();
  const events = withRuns(sampleEvents(200, 3), []);
  await addEvents(workspace, events);
  for (const access of [undefined, WRITE_ACCESS, ["read", "opaque", "lookup"], ...ACCESS_KINDS.map((one) => [one])]) {
    for (const decisions of [undefined, ["denied"], ["allowed"], ["allowed", "failed"]]) {
      for (const measures of [["writes", "likelyWrites"], ["denied", "reads"], ...Object.keys(COUNTS).map((count) => [count])]) {
        const query = { filter: { access, decisions }, by: ["destination", "dayMs"], measures };
        const expected = aggregate(events, query);
        const [first] = measures;
        const nonZero = await workspace.store.aggregate({ ...query, having: { [first]: { min: 1 } } });
        expect(inAnyOrder(await workspace.store.aggregate(query)), JSON.stringify(query)).toEqual(inAnyOrder(expected));
        expect(inAnyOrder(nonZero), JSON.stringify(query)).toEqual(inAnyOrder(expected.filter((row) => row[first] > 0)));
      }
    }
  }
});

test("a resource's events are all found, before its first write and after it, refreshed or not", async () => {
  const workspace = testWorkspace();
  const { store } = workspace;
  const on = (day, page, fields = {}) =>
    anEvent({ timeMs: (20_600 + day) * DAY_MS, url: `https://wiki.example/${page}`, ...fields });
  const write = { access: "write", method: "PUT" };
  const daysOn = async (...pages) => {
    const filter = { destinations: ["wiki.example"], resources: pages.map((page) => `wiki.example/${page}`) };
    const days = (await store.scan({ filter, limit: 100 })).map(({ timeMs }) => timeMs / DAY_MS - 20_600);
    expect(await store.aggregate({ filter, by: [], measures: ["events"] })).toEqual([{ events: days.length }]);
    return days;
  };
  await addEvents(workspace, [on(0, "a"), on(2, "a"), on(3, "a", write), on(4, "b"), on(5, "a", { decision: "denied" })]);
  expect([await daysOn("a"), await daysOn("a", "b")]).toEqual([
    [0, 2, 3, 5],
    [0, 2, 3, 4, 5],
  ]);

  await store.write({ remove: [], add: [on(1, "a", write), on(1, "b", write)] });
  expect(await daysOn("a", "b")).toEqual([0, 1, 1, 2, 3, 4, 5]);
  await store.refreshRollups();
  expect(await daysOn("a", "b")).toEqual([0, 1, 1, 2, 3, 4, 5]);
});

test("a week that arrives a few days at a time is totalled in the end", async () => {
  const { store } = testWorkspace();
  const monday = mondayOf(20_600);
  const week = Array.from({ length: 7 }, (_, day) => anEvent({ timeMs: (monday + day) * DAY_MS }));
  const totals = [];
  for (const days of [week.slice(0, 2), week.slice(2, 5), week.slice(5)]) {
    await store.write({ remove: [], add: days });
    await store.refreshRollups();
    const [row] = await store.aggregate({ filter: periodOfDays(monday, monday + 6), by: ["destination"], measures: ["events"] });
    totals.push(row.events);
  }
  expect(totals).toEqual([2, 5, 7]);
});
