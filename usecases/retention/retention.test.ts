import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { alerts } from "../../db/schema/alerts";
import { addEvents, testWorkspace } from "../../db/testing/workspace";
import { ALERT_STATES } from "../../lib/alert/alert";
import { anEvent } from "../../lib/event/testing/events";
import { scanAll } from "../../lib/store/scan-all";
import { DAY_MS, HOUR_MS } from "../../lib/time/periods";
import { applyRetention } from "./retention";

const TODAY_MS = Date.UTC(2026, 5, 1);
const NOW_MS = TODAY_MS + 15 * HOUR_MS;
const LONG_AGO_MS = TODAY_MS - 60 * DAY_MS;

const visit = (domain, timeMs = LONG_AGO_MS) => anEvent({ url: `http://${domain}/`, timeMs });
const relayed = (relayTarget) => anEvent({ url: `http://relay.example/${relayTarget}`, relayTarget, timeMs: LONG_AGO_MS });
const storedDomains = async ({ store }) => (await scanAll(store, {})).map(({ domain }) => domain).sort();

function addAlert({ db }, state, domains, severity = "high") {
  const times = { sinceMs: LONG_AGO_MS, firstSignalMs: LONG_AGO_MS, lastSignalMs: LONG_AGO_MS };
  const subject = { subjectType: "domain", subject: domains[0] };
  db.insert(alerts)
    .values({ id: domains[0], state, domains, severity, finding: "", signalCount: 1, ...subject, ...times })
    .run();
}

test("nothing is deleted unless a period is set", async () => {
  const workspace = testWorkspace();
  await addEvents(workspace, [visit("old.example")]);
  expect(await applyRetention(workspace, NOW_MS)).toEqual({ deleted: 0 });
});

test("whole days go, and their totals stay", async () => {
  const workspace = testWorkspace({ retention: { days: 30 } });
  const edgeMs = TODAY_MS - 30 * DAY_MS;
  await addEvents(workspace, [visit("before.example", edgeMs - 1), visit("after.example", edgeMs)]);
  expect(await applyRetention(workspace, NOW_MS)).toEqual({ deleted: 1 });
  expect(await storedDomains(workspace)).toEqual(["after.example"]);
  expect(
    await workspace.store.aggregate({ filter: {}, by: ["domain"], measures: ["requests"], orderBy: { key: "domain" } }),
  ).toEqual([
    { domain: "after.example", requests: 1 },
    { domain: "before.example", requests: 1 },
  ]);
});

test("the evidence of alerts that are in the inbox or confirmed stays until they are closed, also where it went through a relay", async () => {
  const workspace = testWorkspace({ retention: { days: 30 } });
  const domainOf = (state) => `${state.replace("_", "-")}.example`;
  await addEvents(workspace, [
    ...ALERT_STATES.map((state) => visit(domainOf(state))),
    visit("low.example"),
    ...["incident.example", "other.example"].map(relayed),
  ]);
  addAlert(workspace, "new", ["low.example"], "low");
  for (const state of ALERT_STATES)
    addAlert(workspace, state, [domainOf(state), ...(state === "incident" ? ["relay.example"] : [])]);

  await applyRetention(workspace, NOW_MS);
  expect(await storedDomains(workspace)).toEqual(["incident.example", "investigating.example", "new.example", "relay.example"]);

  workspace.db.update(alerts).set({ state: "closed" }).where(eq(alerts.state, "incident")).run();
  await applyRetention(workspace, NOW_MS);
  expect(await storedDomains(workspace)).toEqual(["investigating.example", "new.example"]);
});
