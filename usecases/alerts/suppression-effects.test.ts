import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { countAlerts } from "../../db/alerts/find-alerts";
import { suppress } from "../../db/alerts/suppressions";
import { openDatabase } from "../../db/database";
import { DAY_MS } from "../../lib/time/periods";
import { INBOX } from "../../lib/triage/inbox";
import { ANA, NOW_MS, raise, seen } from "./testing/alerts";

/** A dashboard and a worker on one file, with one alert that is suppressed for a day. */
function twoConnections() {
  const folder = mkdtempSync(join(tmpdir(), "egresscope-"));
  const [dashboard, worker] = [1, 2].map(() => ({ db: openDatabase(join(folder, "test.db")) }));
  onTestFinished(() => {
    for (const { db } of [dashboard, worker]) db.$client.close();
    rmSync(folder, { recursive: true });
  });
  const alerts = seen(worker, raise(worker, "wiki.example"));
  suppress(dashboard.db, { alerts, kinds: ["dormant_hot"], path: null, eval: null, reason: "ours", days: 1 }, ANA);
  const inbox = (nowMs = NOW_MS) => countAlerts(dashboard.db, INBOX, nowMs);
  expect(inbox()).toBe(0);
  return { dashboard, worker, inbox };
}

test.each(["dashboard", "worker"])("a signal that the %s adds to a suppressed alert counts at once", (who) => {
  const { inbox, ...connections } = twoConnections();
  raise(connections[who], "wiki.example", { kind: "write" });
  expect(inbox()).toBe(1);
});

test("the end of a suppression counts at once", () => {
  const { inbox } = twoConnections();
  expect([inbox(NOW_MS + DAY_MS - 1), inbox(NOW_MS + DAY_MS)]).toEqual([0, 1]);
});

test("a signal that is rolled back no longer counts", () => {
  const { dashboard, inbox } = twoConnections();
  dashboard.db.$client.exec("BEGIN");
  raise(dashboard, "wiki.example", { kind: "write" });
  expect(inbox()).toBe(1);
  dashboard.db.$client.exec("ROLLBACK");
  expect(inbox()).toBe(0);
});
