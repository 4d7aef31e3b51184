import { execFileSync } from "node:child_process";
import { open } from "node:fs/promises";
import { confirmIncident } from "../support/decide";
import { fleetLog } from "../support/fleet";
import { inspect, integrityOf } from "../support/sqlite";
import { messageBoard, squidLog } from "../support/squid-log";
import { expect, test } from "../support/test";
import { BULK_BYTES_PER_EVENT, eventsIn, startEndlessIngest } from "./endless-ingest";
import { totalsOf, totalsOfCleanRun } from "./totals";

test("a second writer is told who holds the database, and waits", async ({ egresscope }) => {
  // A named pipe keeps the first ingest at work for as long as the test likes.
  execFileSync("mkfifo", [egresscope.path("slow.log")]);
  const first = egresscope.start(["ingest", "slow.log"]);
  const slowLog = await open(egresscope.path("slow.log"), "w");

  const second = egresscope.start(["ingest", egresscope.write("other.log", squidLog([{ url: "http://second.example/" }]))]);
  await second.says(new RegExp(`Waiting for the database.*egresscope ingest \\(process ${first.child.pid}\\)`));
  expect(eventsIn(egresscope.db)).toBe(0);

  await slowLog.writeFile(squidLog([{ url: "http://first.example/" }]));
  await slowLog.close();
  expect(await Promise.all([first.ended, second.ended])).toMatchObject([{ code: 0 }, { code: 0 }]);
  expect(eventsIn(egresscope.db)).toBe(2);
});

test("four ingests of one log into a database that does not exist yet store it once", async ({ egresscope }) => {
  const log = egresscope.write("access.log", fleetLog({ lines: 10_000 }));
  await Promise.all(Array.from({ length: 4 }, () => egresscope.run(["ingest", log])));
  expect(await totalsOf(egresscope)).toEqual(await totalsOfCleanRun(egresscope, log));
});

test("triage succeeds during a bulk ingest", async ({ egresscope, page }) => {
  await egresscope.run(["ingest", egresscope.write("access.log", squidLog(messageBoard()))]);
  const [{ id }] = await egresscope.exported("alerts");
  await page.goto(`${(await egresscope.serve()).url}/alerts/${id}`);

  const ingest = await startEndlessIngest(egresscope);
  await confirmIncident(page, "Decided under load");
  await ingest.finish();
  expect(await egresscope.exported("alerts")).toContainEqual(expect.objectContaining({ id, state: "incident" }));
});

test("a backup during ingest holds whole batches, with their totals and their account", async ({ egresscope }) => {
  await egresscope.run(["token", "create", "monitor"]);
  const ingest = await startEndlessIngest(egresscope);
  await egresscope.run(["backup", "copy.db"]);
  await ingest.finish();

  const copy = egresscope.path("copy.db");
  const events = eventsIn(copy);
  expect(integrityOf(copy)).toBe("ok");
  expect(events).toBeGreaterThan(0);
  expect(inspect(copy, (sqlite) => sqlite.prepare("SELECT sum(stored) FROM files").pluck().get())).toBe(events);
  expect((await egresscope.run(["token", "list", "--db", copy])).stdout).toContain("monitor");

  // The next ingest finishes the totals of a restored copy, as it does after a crash.
  await egresscope.run(["ingest", egresscope.write("empty.log", ""), "--db", copy]);
  const destinations = await egresscope.exported("destinations", "--db", copy);
  const sum = (key) => destinations.reduce((total, row) => total + row[key], 0);
  expect([sum("requests"), sum("bytes_received")]).toEqual([events, events * BULK_BYTES_PER_EVENT]);
});
