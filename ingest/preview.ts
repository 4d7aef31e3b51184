// `reprocess --dry-run` does the real thing to a scratch copy, so that the preview cannot differ from it.
import { mkdtempSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeScratchCopy } from "../db/clickhouse/scratch-copy";
import { openDatabase } from "../db/database";
import { configuredClickHouse } from "../db/open-event-store";
import { writeSnapshot } from "../db/snapshot";
import { SqliteEventStore } from "../db/sqlite/sqlite-event-store";
import { type Workspace, withStoredSettings } from "../db/workspace";
import { defaultSettings } from "../lib/settings/settings";
import { Pipeline, type PipelineOptions, type Reprocessed } from "./pipeline";

/** What `reprocess` would do under the workspace's settings. It changes nothing and sends nothing. */
export async function previewReprocess(workspace: Workspace, options: PipelineOptions): Promise<Reprocessed> {
  const path = workspace.db.$client.name;
  // The system's temporary folder is often too small. Hidden files are not taken for logs.
  const folder = mkdtempSync(join(dirname(path), ".egresscope-preview-"));
  try {
    writeSnapshot(path, join(folder, "copy.db"));
    const db = openDatabase(join(folder, "copy.db"));
    try {
      const target = configuredClickHouse(workspace.settings);
      const copy = target && (await makeScratchCopy(target));
      const store = copy?.store ?? new SqliteEventStore(db.$client);
      try {
        const settings = { ...workspace.settings, notifications: defaultSettings().notifications };
        const scratch = { db, store, settings, settingsVersion: withStoredSettings({ ...workspace, db }).settingsVersion };
        return await new Pipeline(scratch, options).reprocess();
      } finally {
        await store.close();
        await copy?.drop();
      }
    } finally {
      db.$client.close();
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
