import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { countAlerts } from "../db/alerts/find-alerts";
import { alerts, signals } from "../db/schema/alerts";
import { triageEntries } from "../db/schema/triage";
import { addEvents, testWorkspace } from "../db/testing/workspace";
import { anEvent } from "../lib/event/testing/events";
import { DAY_MS, dayOf } from "../lib/time/periods";
import { LISTS } from "../lib/triage/inbox";
import { check } from "../usecases/alerts/check";
import { alertExportRows } from "../usecases/alerts/export-alerts";
import { mark, storyOf } from "../usecases/alerts/testing/alerts";
import { analyse, catchUp, isBehind } from "./analyse";
import { START_MS } from "./testing/logs";

const findings = ({ db }) => ({
  alerts: db.select().from(alerts).orderBy(alerts.id).all(),
  signals: db.select().from(signals).orderBy(signals.alertId, signals.atMs, signals.summary).all(),
});

const save = (fields) => anEvent({ url: "http://wiki.example/page", access: "likely_write", timeMs: START_MS, ...fields });

test("an alert goes with its evidence, unless someone has decided on it", async () => {
  const workspace = testWorkspace();
  const events = [save({}), save({ url: "http://other.example/page" })];
  await addEvents(workspace, events);
  await analyse(workspace);
  const decided = findings(workspace).alerts.find(({ subject }) => subject === "wiki.example");
  workspace.db.update(alerts).set({ state: "incident" }).where(eq(alerts.id, decided.id)).run();
  workspace.db
    .insert(triageEntries)
    .values({ alertId: decided.id, batch: "1", atMs: START_MS, author: "reviewer", action: "note" })
    .run();

  await workspace.store.write({ remove: events, add: [] });
  await analyse(workspace);
  expect(findings(workspace)).toMatchObject({ alerts: [{ id: decided.id, state: "incident", signalCount: 0 }], signals: [] });

  await addEvents(workspace, events.slice(0, 1));
  await analyse(workspace);
  expect(findings(workspace).alerts).toEqual([{ ...decided, state: "incident" }]);
});

test("changed settings judge stored days again, and pruned days keep their signals", async () => {
  const workspace = testWorkspace();
  const post = (host, day) => anEvent({ host, method: "POST", access: "write", timeMs: START_MS + day * DAY_MS });
  await addEvents(workspace, [post("old.example", 0), post("new.example", 3)]);
  await analyse(workspace);
  await workspace.store.prune(dayOf(START_MS) + 1, []);
  await analyse({ ...workspace, settings: testWorkspace({ detection: { write: { all_to_inbox: true } } }).settings });
  expect(Object.fromEntries(findings(workspace).alerts.map(({ subject, severity }) => [subject, severity]))).toEqual({
    "old.example": "low",
    "new.example": "medium",
  });
});

test("an alert that new settings no longer raise stays as retired, says why, and returns with its signal", async () => {
  const services = [{ domain: "board.example", category: "tunnel", name: "Board" }];
  const workspace = testWorkspace({ services });
  await addEvents(workspace, [anEvent({ url: "http://board.example/x", timeMs: START_MS })]);
  await analyse(workspace);
  const [raised] = await alertExportRows(workspace, {});
  expect(raised).toMatchObject({ severity: "high", runs: 1, retired: null });

  await analyse({ ...workspace, settings: testWorkspace().settings, settingsVersion: 2 });
  expect(await alertExportRows(workspace, {})).toMatchObject([
    {
      id: raised.id,
      retired: "No longer raised under version 2 of the settings.",
      summary: expect.stringContaining(`It was high: ${raised.summary}`),
      runs: null,
      signals: [],
    },
  ]);
  const inList = (name) => countAlerts(workspace.db, LISTS[name].query, START_MS);
  expect(["open", "low", "retired"].map(inList)).toEqual([0, 0, 1]);

  await analyse(workspace);
  expect(await alertExportRows(workspace, {})).toEqual([raised]);
});

test("an alert that new settings take out of the inbox says so in its history", async () => {
  const workspace = testWorkspace({ detection: { write: { all_to_inbox: true } } });
  await addEvents(workspace, [anEvent({ host: "shop.example", method: "POST", access: "write", timeMs: START_MS })]);
  await analyse(workspace);
  await analyse({ ...workspace, settings: testWorkspace().settings, settingsVersion: 4 });
  const [{ id }] = findings(workspace).alerts;
  expect(storyOf(workspace, id)).toEqual(["Egresscope note: Lowered from medium to low by version 4 of the settings."]);
});

test("a confirmed incident that is retired keeps its totals, and still shuts the gate for its runs", async () => {
  const workspace = testWorkspace({ services: [{ domain: "board.example", category: "tunnel", name: "Board" }] });
  await addEvents(workspace, [anEvent({ url: "http://board.example/x", timeMs: START_MS })]);
  await analyse(workspace);
  mark(workspace, findings(workspace).alerts[0].id, "incident");
  await analyse({ ...workspace, settings: testWorkspace().settings, settingsVersion: 2 });

  expect(await alertExportRows(workspace, {})).toMatchObject([{ retired: expect.any(String), runs: 1 }]);
  expect((await check(workspace, { run: "run-1", severity: "medium", incidents: true }, START_MS)).alerts).toHaveLength(1);
});

test("stored events that the detectors have not seen are noticed, and caught up with", async () => {
  const workspace = testWorkspace();
  expect(await isBehind(workspace)).toBe(false);
  await addEvents(workspace, [save({})]);
  expect(await isBehind(workspace)).toBe(true);
  await catchUp(workspace);
  expect([await isBehind(workspace), findings(workspace).alerts.length]).toEqual([false, 1]);
});

test.each([
  ["all is seen", {}, 0],
  ["a tunnel reaches the same site", { url: null, host: "wiki.example", access: "opaque" }, null],
])("nobody is contaminated, or it is unknown, where %s", async (_, fields, contaminated) => {
  const workspace = testWorkspace();
  await addEvents(workspace, [
    save({}),
    anEvent({ url: "http://wiki.example/about", run: "other", timeMs: START_MS + 1, ...fields }),
  ]);
  await analyse(workspace);
  expect(await alertExportRows(workspace, {})).toMatchObject([{ writes: 1, contaminated }]);
});
