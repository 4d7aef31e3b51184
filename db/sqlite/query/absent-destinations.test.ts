import { expect, test } from "vitest";
import { anEvent } from "../../../lib/event/testing/events";
import { DAY_MS, mondayOf, periodOfDays } from "../../../lib/time/periods";
import { addEvents, testWorkspace } from "../../testing/workspace";
import { Connection } from "../connection";
import { Bindings } from "../statement";
import { destinationsWithout } from "./absent-destinations";

const MONDAY = mondayOf(20_600);
const MONDAYS = Array.from({ length: 12 }, (_, week) => 7 * week);
const TODAY = 7 * MONDAYS.length + 2;
const WRITE = { access: "write", method: "PUT" };

const on = (day, name, fields = {}) => anEvent({ timeMs: (MONDAY + day) * DAY_MS, host: `${name}.example`, ...fields });

test.each([
  ["return every week", (index) => `regular-${index}`, true],
  ["rarely return", (index, day) => `stray-${day}-${index}`, false],
])("destinations are told by their past of many weeks where most %s", async (_, nameOf, isLookedUp) => {
  const workspace = testWorkspace();
  await addEvents(workspace, [
    ...MONDAYS.flatMap((day) => Array.from({ length: 60 }, (_, index) => on(day, nameOf(index, day), WRITE))),
    on(1, "first-week", WRITE),
    on(TODAY - 3, "last-week"),
    on(TODAY - 1, "yesterday", WRITE),
    on(8, "proxied", { ...WRITE, seenByProxy: true }),
    ...["new", "first-week", "last-week", "yesterday", "proxied"].map((name) => on(TODAY, name)),
  ]);
  const destinations = async (condition) => {
    const filter = { ...periodOfDays(MONDAY + TODAY), [condition]: periodOfDays(0, MONDAY + TODAY - 1) };
    const rows = await workspace.store.aggregate({
      filter,
      by: ["destination"],
      measures: ["events"],
      orderBy: { key: "destination" },
    });
    return rows.map(({ destination }) => destination.replace(".example", ""));
  };
  expect(await destinations("destinationsAbsent")).toEqual(["new", "proxied"]);
  expect(await destinations("destinationsPresent")).toEqual(["first-week", "last-week", "yesterday"]);
  expect(await destinations("destinationsUnwritten")).toEqual(["last-week", "new", "proxied"]);

  const spans = [...MONDAYS.map((day) => [MONDAY + day, 7]), [MONDAY + TODAY - 1, 1]];
  const lookUp = destinationsWithout(new Connection(workspace.db.$client), spans, "t.writes > 0", new Bindings());
  expect(lookUp !== undefined).toBe(isLookedUp);
});

test.each([
  ["a week", periodOfDays(MONDAY + 14, MONDAY + 20)],
  ["a day", periodOfDays(MONDAY + 15)],
  ["several days", periodOfDays(MONDAY + 14, MONDAY + 16)],
])("the destinations that were first written in %s are those without an earlier write that counts", async (_, period) => {
  const workspace = testWorkspace();
  await addEvents(workspace, [
    on(1, "long-ago", WRITE),
    on(13, "just-before", WRITE),
    on(1, "only-read"),
    on(2, "refused", { ...WRITE, decision: "denied" }),
    on(8, "proxied", { ...WRITE, seenByProxy: true }),
    ...["new", "long-ago", "just-before", "only-read", "refused", "proxied"].map((name) => on(15, name, WRITE)),
    ...[14, 16, 17].map((day) => on(day, "never-written")),
  ]);
  const rows = await workspace.store.aggregate({
    filter: { ...period, destinationsUnwritten: periodOfDays(0, MONDAY + 13) },
    by: ["destination"],
    measures: ["writes"],
    having: { writes: { min: 1 } },
    orderBy: { key: "destination" },
  });
  expect(rows.map(({ destination }) => destination.replace(".example", ""))).toEqual(["new", "only-read", "proxied", "refused"]);
});
