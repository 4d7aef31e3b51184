import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import { parse, stringify } from "yaml";
import { alerts } from "../../db/schema/alerts";
import { properties } from "../../db/schema/properties";
import { loadSettings, type Workspace } from "../../db/workspace";
import { InputError } from "../../lib/errors";
import { ingestPaths, Pipeline, type PipelineOptions } from "../pipeline";
import { importRuns } from "../runs/import-runs";
import { createDemoFleet } from "./create-fleet";
import { DEMO_SERVICES } from "./escapes";
import { writeTranscripts } from "./transcripts";
import { type FleetFiles, writeFleet } from "./write-fleet";

/** The time at which the logs of an unfinished demo end. It lets the next attempt write the same logs again. */
const FILLING_UNTIL = "demo_filling_until";

/**
 * Writes the demo's configuration and gives its path. It is `ownConfig` with the demo's invented services added, and without
 * the keys that would send synthetic data to a real system.
 */
export function writeDemoConfig(folder: string, ownConfig?: string): string {
  if (ownConfig) loadSettings(ownConfig);
  const own = (ownConfig && parse(readFileSync(ownConfig, "utf8"))) || {};
  const config = {
    ...own,
    services: [...DEMO_SERVICES, ...(own.services ?? [])],
    clickhouse: undefined,
    notifications: undefined,
  };
  const path = join(folder, "egresscope.yaml");
  writeFileSync(path, stringify(config), { mode: 0o600 });
  return path;
}

function propertyOf({ db }: Workspace, name: string): string | undefined {
  return db.select().from(properties).where(eq(properties.name, name)).get()?.value;
}

export function holdsDemo(workspace: Workspace): boolean {
  return propertyOf(workspace, "synthetic") === "true" && propertyOf(workspace, FILLING_UNTIL) === undefined;
}

export async function refuseRealData(workspace: Workspace): Promise<void> {
  if (propertyOf(workspace, "synthetic") === "true") return;
  const { db, store } = workspace;
  if (db.select().from(alerts).get() || (await store.days()).length > 0 || (await store.runs({})).length > 0) {
    throw new InputError(
      `${db.$client.name} holds real data, so the demo leaves it alone. Name another file with --db, or none.`,
    );
  }
}

/** The fleet's logs, and beside them the transcripts of an eval that no proxy sees. */
export function writeDemoLogs(untilMs: number, folder: string): FleetFiles {
  const fleet = createDemoFleet(untilMs);
  const files = writeFleet(fleet, folder);
  const path = join(files.logs, "transcripts");
  writeTranscripts(fleet, path);
  return { ...files, sources: [...files.sources, { source: "inspect", path }] };
}

/** Writes the demo's logs into a folder, reads them as any logs are read, and runs the detectors. */
export async function fillWithDemo(
  workspace: Workspace,
  folder: string,
  nowMs: number,
  { say, stop }: Pick<PipelineOptions, "say" | "stop">,
): Promise<void> {
  const { db } = workspace;
  await refuseRealData(workspace);
  const marks = [
    { name: "synthetic", value: "true" },
    { name: FILLING_UNTIL, value: String(nowMs) },
  ];
  db.insert(properties).values(marks).onConflictDoNothing().run();

  const { sources, manifest } = writeDemoLogs(Number(propertyOf(workspace, FILLING_UNTIL)), folder);
  await new Pipeline(workspace, { command: "demo", say, stop }).pass(async () => {
    const faults = (await importRuns(workspace, [manifest])).flatMap((report) => report.faults);
    for (const { source, path } of sources) {
      faults.push(...(await ingestPaths(workspace, [path], { source, stop })).flatMap(({ error }) => error ?? []));
    }
    if (faults.length > 0) throw new InputError(`Cannot read the demo's logs in ${folder}: ${faults[0]}`);
  });
  if (!stop?.aborted) db.delete(properties).where(eq(properties.name, FILLING_UNTIL)).run();
}
