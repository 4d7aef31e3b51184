import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Egresscope } from "../support/egresscope";
import { oncePerRun } from "../support/once";

const digestOf = (content: string | Buffer) => createHash("sha256").update(content).digest("hex");

/** All that an operator can get out of a database. The events are many, so they come as a count and a digest. */
export async function totalsOf(egresscope: Egresscope, db = egresscope.db) {
  const events = (await egresscope.run(["export", "events", "--db", db])).stdout;
  return {
    events: events.split("\n").length - 2,
    eventsDigest: digestOf(events.replaceAll(egresscope.folder, "")),
    destinations: await egresscope.exported("destinations", "--db", db),
    runs: await egresscope.exported("runs", "--db", db),
    alerts: await egresscope.exported("alerts", "--db", db),
  };
}

/** Tests whose logs have the same name and content share one clean run. */
export function totalsOfCleanRun(egresscope: Egresscope, log: string) {
  return oncePerRun(`${basename(log)}-${digestOf(readFileSync(log))}`, async () => {
    await egresscope.run(["ingest", log, "--db", "clean.db"]);
    return totalsOf(egresscope, "clean.db");
  });
}
