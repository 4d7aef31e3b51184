import { ClickHouseEventStore } from "../db/clickhouse/clickhouse-event-store";
import { type CopyProgress, type CopyReport, copyHistory } from "../db/clickhouse/copy/copy-history";
import type { Workspace } from "../db/workspace";
import { UsageError } from "../lib/errors";
import { CLICKHOUSE_URL_VARIABLE } from "../lib/store/clickhouse-settings";
import { StoreUnavailableError } from "../lib/store/event-store";

export type { CopyProgress, CopyReport };

/** Copies the SQLite file's events to the workspace's ClickHouse, resuming an earlier copy. Hold the writer lock. */
export async function copyToClickHouse(
  { db, store }: Workspace,
  onProgress: (progress: CopyProgress) => void,
): Promise<CopyReport> {
  if (!(store instanceof ClickHouseEventStore)) {
    throw new UsageError(`Say where to copy to, with ${CLICKHOUSE_URL_VARIABLE} or clickhouse.url in the configuration.`);
  }
  try {
    return await copyHistory(db, store, onProgress);
  } catch (error) {
    if (error instanceof StoreUnavailableError) error.message += " Run this command again to resume.";
    throw error;
  }
}
