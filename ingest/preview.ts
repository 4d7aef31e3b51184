// `reprocess --dry-run` does the real thing to a scratch copy, so that the preview cannot differ from it.
import { mkdtempSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { openDatabase } from "../db/database";
import { configuredClickHouse } from "../db/open-event-store";
import { writeSnapshot } from "../db/snapshot";
import { SqliteEventStore } from "../db/sqlite/sqlite-event-store";
import { type Workspace, withStoredSettings } from "../db/workspace";
import { defaultSettings } from "../lib/settings/settings";
import type { EventStore } from "../lib/store/event-store";
import { noCounts } from "../lib/store/ledger";
import { scanPages } from "../lib/store/scan-all";
import { periodOfDays } from "../lib/time/periods";
import { analyse } from "./analyse";
import { Pipeline, type PipelineOptions, type Reprocessed } from "./pipeline";

/** What `reprocess` would do under the workspace's settings. It changes nothing and sends nothing. */
export async function previewReprocess(workspace: Workspace, options: PipelineOptions): Promise<Reprocessed> {
  const path = workspace.db.$client.name;
  // The system's temporary folder is often too small. Hidden files are not taken for logs.
  const folder = mkdtempSync(join(dirname(path), ".egresscope-preview-"));
  try {
    writeSnapshot(path, join(folder, "copy.db"));
    const db = openDatabase(join(folder, "copy.db"));
    const isClickHouse = configuredClickHouse(workspace.settings) !== null;
    // The copy may still hold the events from before a move to ClickHouse.
    const eventsDb = isClickHouse ? openDatabase(join(folder, "events.db")) : db;
    const store = new SqliteEventStore(eventsDb.$client);
    try {
      const settings = { ...workspace.settings, notifications: defaultSettings().notifications };
      const scratch = { db, store, settings, settingsVersion: withStoredSettings({ ...workspace, db }).settingsVersion };
      const isPruned = isClickHouse && (await copyEvents(workspace.store, store, options));
      // The totals of pruned days cannot be copied. What their absence alone changes must not be put down to the settings.
      if (isPruned) await analyse(withStoredSettings(scratch), options.stop);
      const prunedDays = (await workspace.store.days()).filter(({ frozen }) => frozen).length;
      return { ...(await new Pipeline(scratch, options).reprocess()), prunedDays };
    } finally {
      await store.close();
      eventsDb.$client.close();
      db.$client.close();
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Copies all that the analysis reads, and says whether any day is pruned. */
async function copyEvents(from: EventStore, to: EventStore, { stop }: PipelineOptions): Promise<boolean> {
  await to.saveRuns(await from.runs({}));
  const days = await from.days();
  for (const { day } of days) {
    for await (const add of scanPages(from, { ...periodOfDays(day), scope: "all" }, 20_000)) {
      stop?.throwIfAborted();
      await to.write({ remove: [], add });
    }
  }
  for (const [index, { source, path, format, ...loss }] of (await from.remarks(["lost"])).entries()) {
    const place = { head: "losses", id: String(index), startByte: 0, endByte: 0, lines: 0, provisional: null, ingestedMs: 0 };
    const segment = { source, path, format, ...place, counts: noCounts() };
    await to.write({ remove: [], add: [], read: { segment, remarks: [loss], supersedes: null } });
  }
  const lastPruned = days.findLast(({ frozen }) => frozen);
  if (!lastPruned) return false;
  await to.refreshRollups();
  const kept = await to.aggregate({
    filter: { scope: "all", toMs: periodOfDays(lastPruned.day).toMs },
    by: ["domain"],
    measures: ["events"],
  });
  await to.prune(
    lastPruned.day + 1,
    kept.map(({ domain }) => domain),
  );
  return true;
}
