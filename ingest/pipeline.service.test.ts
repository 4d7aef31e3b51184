import { expect, onTestFinished, test } from "vitest";
import { clickHouseForTests } from "../db/clickhouse/testing/stores";
import { closeWorkspace, openWorkspace } from "../db/workspace";
import { scanAll } from "../lib/store/scan-all";
import { DAY_MS, dayOf } from "../lib/time/periods";
import { adoptSettings } from "../usecases/settings/settings";
import { Pipeline } from "./pipeline";
import { previewReprocess } from "./preview";
import { egressLine, logFolder, START_MS, squidLine, squidLines } from "./testing/logs";
import { claudeCall, claudeResult, jsonLines } from "./transcripts/testing/fixtures";

const { newSettings } = clickHouseForTests(1);
const quiet = { command: "test", say() {} };

function setUp() {
  const { write, pathOf } = logFolder();
  const clickhouse = newSettings();
  async function open(settings = {}, { adopts = true } = {}) {
    const options = { db: pathOf("test.db"), config: write("config.yaml", JSON.stringify({ ...settings, clickhouse })) };
    const workspace = await openWorkspace(options);
    onTestFinished(() => closeWorkspace(workspace));
    return adopts ? adoptSettings(workspace, options, () => {}) : workspace;
  }
  return { write, open };
}

test("on ClickHouse, a dry run names what reprocessing then does, beside pruned days", async () => {
  const { write, open } = setUp();
  const tunnels = (...domains) => ({ services: domains.map((domain) => ({ domain, category: "tunnel" })) });
  const visit = (day, host) => squidLine((day * DAY_MS) / 1000, { url: `http://${host}/` });
  const workspace = await open(tunnels("pruned.example", "old.example"));
  const log = write("access.log", visit(0, "pruned.example") + visit(9, "old.example") + visit(9, "new.example"));
  await new Pipeline(workspace, quiet).ingest([log], {});
  await workspace.store.prune(dayOf(START_MS) + 1, []);

  const next = { ...tunnels("pruned.example", "new.example"), network: { internal: ["old.example"] } };
  const account = ({ changedEvents, prunedDays, alerts: { added, changed, retired } }) => ({
    ...{ changedEvents, prunedDays, changed },
    names: [added, retired].map((alerts) => alerts.map(({ subject }) => subject.name)),
  });
  const days = await workspace.store.days();
  const preview = account(await previewReprocess(await open(next, { adopts: false }), quiet));
  expect(preview).toEqual({ changedEvents: 1, prunedDays: 1, changed: [], names: [["new.example"], ["old.example"]] });
  expect(await workspace.store.days()).toEqual(days);
  expect(account(await new Pipeline(await open(next), quiet).reprocess())).toEqual(preview);
});

test("on ClickHouse, twin logs, equal lines of two runs and a corrected zone each count once", async () => {
  const { write, open } = setUp();
  const workspace = await open();
  const ingest = (name, text, options = {}) => new Pipeline(workspace, quiet).ingest([write(name, text)], options);
  const column = async (source, name) => (await scanAll(workspace.store, { sources: [source] })).map((event) => event[name]);

  await ingest("access.log", `${squidLines(0, 2)}oops\n`);
  await ingest("egress.log", egressLine(0) + egressLine(1));
  expect(await column("squid", "bytesSent")).toEqual([200, 200]);
  expect((await workspace.store.files()).map(({ lastRejectedMs }) => lastRejectedMs !== null)).toEqual([true, false]);

  for (const run of ["A", "B", "B"]) await ingest(`${run}.log`, squidLine(9), { run, source: "runs" });
  expect((await column("runs", "run")).sort()).toEqual(["A", "B"]);

  for (const timezone of [undefined, "Europe/Berlin", "Asia/Tokyo", "Europe/Berlin"]) {
    await ingest("a.csv", "time,url\n2026-05-04 14:00,https://a.example/\n", { timezone });
  }
  expect(await column("generic", "timeMs")).toEqual([START_MS]);
  expect(await column("squid", "bytesSent")).toHaveLength(2);
  expect(await workspace.store.remarks(["warning"])).toEqual([]);
});

test("on ClickHouse, a growing transcript counts once with the proxy's log", async () => {
  const { write, open } = setUp();
  const workspace = await open();
  const ingest = (name: string, text: string) => new Pipeline(workspace, quiet).ingest([write(name, text)], {});
  const calls = jsonLines(
    claudeCall("run-1", 1, "Bash", { command: "curl http://docs.example/page/1" }),
    claudeCall("run-1", 2, "Bash", { command: "curl http://no.example/" }),
  );
  await ingest("s.jsonl", calls);
  await ingest("access.log", squidLine(1));
  await ingest(
    "s.jsonl",
    calls + jsonLines(claudeResult("run-1", 1), claudeResult("run-1", 2, "The user doesn't want to", true)),
  );
  expect(await scanAll(workspace.store, { scope: "all" })).toMatchObject([
    { layer: "proxy", bytesReceived: 1000, model: "small", details: { call: { tool: "Bash" } } },
    { layer: "transcript", decision: "denied" },
  ]);
});
