import { statSync } from "node:fs";
import { fleetLog } from "../support/fleet";
import { squidLog } from "../support/squid-log";
import { expect, test } from "../support/test";
import { eventsIn } from "./endless-ingest";

/** A file of this size among the arguments starts the reader's thread before they are parsed. */
const LARGE_BYTES = 1024 * 1024;

test("an ingest ends even if the thread that it started for a large file gets nothing to read", async ({ egresscope }) => {
  const large = egresscope.write("large.log", fleetLog({ lines: 20_000 }));
  expect(statSync(large).size).toBeGreaterThan(LARGE_BYTES);
  expect(await egresscope.attempt(["ingest", large, "--no-such-option"])).toMatchObject({ code: 2 });

  await egresscope.run(["ingest", large]);
  const stored = eventsIn(egresscope.db);
  expect(statSync(egresscope.db).size).toBeGreaterThan(LARGE_BYTES);
  await egresscope.run([
    "ingest",
    egresscope.write("small.log", squidLog([{ url: "http://late.example/" }])),
    "--db",
    egresscope.db,
  ]);
  expect(eventsIn(egresscope.db)).toBe(stored + 1);
});
