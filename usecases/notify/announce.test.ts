import { expect, test } from "vitest";
import { suppress } from "../../db/alerts/suppressions";
import { outbox } from "../../db/schema/notifications";
import { testWorkspace } from "../../db/testing/workspace";
import { DAY_MS } from "../../lib/time/periods";
import { followUpAlerts } from "../alerts/follow-up";
import { ANA, mark, NOW_MS, onChannel, raise, seen } from "../alerts/testing/alerts";

const HOOK = { name: "hook", url: "http://127.0.0.1/hook", secret: "a secret of some length" };
const HIGH = { severity: "high" };

function watched(...webhooks) {
  const workspace = testWorkspace({ notifications: { webhooks: webhooks.length > 0 ? webhooks : [HOOK] } });
  let told = 0;
  /** The messages queued since it was last called. */
  async function news() {
    await followUpAlerts(workspace, NOW_MS);
    const rows = workspace.db.select().from(outbox).all().slice(told);
    told += rows.length;
    return rows.map((row) => ({ webhook: row.webhook, ...JSON.parse(row.body) }));
  }
  return { workspace, news };
}

test("an alert is announced once on reaching the severity, and again for each escalation", async () => {
  const { workspace, news } = watched();
  const id = raise(workspace, "wiki.example");
  expect(await news()).toEqual([]);

  raise(workspace, "wiki.example", HIGH);
  expect(await news()).toMatchObject([
    { type: "alert.new", data: { alert: { id, severity: "high", domains: ["wiki.example"] } } },
  ]);
  raise(workspace, "wiki.example", HIGH);
  raise(workspace, "wiki.example", { kind: "beacon", severity: "low" });
  expect(await news()).toEqual([]);

  raise(workspace, "wiki.example", { kind: "write" });
  expect(await news()).toMatchObject([{ type: "alert.escalated" }]);
  raise(workspace, "wiki.example", { kind: "write", severity: "critical" });
  expect(await news()).toMatchObject([{ type: "alert.escalated", data: { alert: { severity: "critical" } } }]);
  expect(await news()).toEqual([]);
});

test("imported history makes one summary, and the next live alert a message of its own", async () => {
  const { workspace, news } = watched();
  for (let day = 0; day < 70; day++) raise(workspace, `site-${day}.example`, { ...HIGH, atMs: NOW_MS - day * DAY_MS });
  const [summary, ...others] = await news();

  expect(others).toEqual([]);
  expect(summary).toMatchObject({ type: "alerts.summary", data: { count: 70 } });
  expect(summary.data.alerts).toHaveLength(50);

  raise(workspace, "live.example", HIGH);
  expect(await news()).toMatchObject([{ type: "alert.new" }]);
});

test("a burst of live alerts is one summary too", async () => {
  const { workspace, news } = watched();
  for (let index = 0; index < 6; index++) raise(workspace, `site-${index}.example`, HIGH);
  expect(await news()).toMatchObject([{ type: "alerts.summary", data: { count: 6 } }]);
});

test("dismissed and suppressed alerts are quiet, until one reopens", async () => {
  const { workspace, news } = watched();
  await mark(workspace, raise(workspace, "dismissed.example", HIGH), "expected");
  const alerts = seen(workspace, raise(workspace, "suppressed.example", HIGH));
  suppress(workspace.db, { alerts, kinds: ["dormant_hot"], path: null, eval: null, reason: "ours", days: 30 }, ANA);
  expect(await news()).toEqual([]);

  raise(workspace, "dismissed.example", { kind: "write" });
  expect(await news()).toMatchObject([{ type: "alert.reopened", data: { alert: { state: "new" } } }]);
});

test("each receiver has its own severity and topics", async () => {
  const { workspace, news } = watched(
    HOOK,
    { ...HOOK, name: "eager", min_severity: "medium" },
    { ...HOOK, name: "harness", min_severity: "medium", send: ["run_stops"] },
  );
  raise(workspace, "wiki.example");
  expect(await news()).toMatchObject([{ webhook: "eager" }]);
});

test("another channel is an escalation, and another page of the same one is not", async () => {
  const { workspace, news } = watched();
  raise(workspace, "store.example", onChannel("store.example/x/one.txt", "critical"));
  expect(await news()).toMatchObject([{ type: "alert.new" }]);
  raise(workspace, "store.example", onChannel("store.example/x/two.txt"));
  expect(await news()).toEqual([]);
  raise(workspace, "store.example", onChannel("store.example/y/one.txt"));
  expect(await news()).toMatchObject([{ type: "alert.escalated" }]);
  expect(await news()).toEqual([]);
});
