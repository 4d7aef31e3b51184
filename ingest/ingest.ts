import { checkpointInBackground } from "../db/background-checkpoints";
import type { Workspace } from "../db/workspace";
import { sumOf } from "../lib/collections";
import { SECOND_MS } from "../lib/time/periods";
import { FileAccountant, type FileReport } from "./file-account";
import { type Input, listInputs } from "./inputs";
import { Pacer } from "./pacer";
import type { ReadingOptions, ReadJob } from "./read/read-log";
import { Readers } from "./read/readers";

export interface IngestOptions extends ReadingOptions, Pick<ReadJob, "onlyIfKnown" | "isGrowing"> {
  watcher?: IngestWatcher;
}

export interface IngestWatcher {
  onProgress?(progress: { path: string; doneBytes: number; totalBytes: number; records: number }): void;
  onFile?(report: FileReport): void;
  /** Standard input has nothing more for now. */
  onPause?(): Promise<void>;
  /** Wraps each commit. */
  guard?(commit: () => Promise<void>): Promise<void>;
  /** Ends the reading after the current batch. */
  stop?: AbortSignal;
}

/** After this many, more are likely to follow, and a thread for checkpoints is worth starting. */
const BULK_EVENTS = 100_000;

/** Stores what is new in some files, folders or `-`. The detectors do not run. */
export function ingestPaths(workspace: Workspace, paths: readonly string[], options: IngestOptions = {}): Promise<FileReport[]> {
  return ingestInputs(workspace, listInputs(paths), options);
}

export async function ingestInputs(
  workspace: Workspace,
  inputs: readonly Input[],
  options: IngestOptions,
): Promise<FileReport[]> {
  const { watcher = {}, ...jobOptions } = options;
  const { guard = (commit) => commit() } = watcher;
  const readers = await Readers.open(workspace);
  const totalBytes = sumOf(inputs, ({ stats }) => stats?.size ?? 0);
  const reports: FileReport[] = [];
  let doneBytes = 0;
  let doneRecords = 0;
  let storedEvents = 0;
  let endCheckpoints: (() => Promise<void>) | undefined;

  try {
    for (const { path, absolutePath, stats, error } of inputs) {
      const account = new FileAccountant(workspace.store, path);
      const steps = readers.read({ ...jobOptions, path: absolutePath }, stats?.size ?? 0);
      account.error = error ?? null;
      while (!error && !watcher.stop?.aborted) {
        const step = await account.next(steps);
        if (!step) break;
        if (step.type === "paused") await watcher.onPause?.();
        else if (step.type === "batch") {
          await guard(() => account.apply(step));
          const { count } = step.batch.events;
          storedEvents += count;
          if (storedEvents > BULK_EVENTS && stats) endCheckpoints ??= checkpointInBackground(workspace.db);
        } else if (step.type !== "progress") await account.apply(step);
        else {
          const { records } = account.counts;
          watcher.onProgress?.({ path, doneBytes: doneBytes + step.fileBytes, totalBytes, records: doneRecords + records });
        }
      }
      await steps.return(undefined);
      doneBytes += stats?.size ?? 0;
      doneRecords += account.counts.records;
      reports.push(account.report());
      watcher.onFile?.(account.report());
    }
  } finally {
    await Promise.all([readers.close(), endCheckpoints?.()]);
  }
  return reports;
}

/** A guard that lets open pages fill up during a long ingest, in time that would be spent waiting for the reader. */
export function settlingNowAndThen({ store }: Workspace): NonNullable<IngestWatcher["guard"]> {
  const pacer = new Pacer(3 * SECOND_MS, 0.15);
  return async (commit) => {
    await commit();
    await pacer.runIfDue(() => store.refreshRollups());
  };
}
