import { setTimeout as sleep } from "node:timers/promises";
import type { Workspace } from "../../db/workspace";
import { messageOf } from "../../lib/errors";
import { HOUR_MS, SECOND_MS } from "../../lib/time/periods";
import { deliverOutbox } from "../../usecases/notify/deliver";
import { applyRetention } from "../../usecases/retention/retention";
import type { ReportState } from "../heartbeat";
import type { IngestOptions } from "../ingest";
import { Pacer } from "../pacer";
import { withWriterLock } from "../writer-lock";
import { Follower } from "./follower";
import { repeatedAnalysis } from "./repeated-analysis";

const POLL_MS = SECOND_MS;
/** Analysis takes at most this share of the time, which leaves the rest to reading and to the pages. */
const ANALYSIS_SHARE = 0.3;

export interface FollowOptions extends IngestOptions {
  detect: boolean;
  stop: AbortSignal;
  say(message: string): void;
  reportState: ReportState;
}

export async function sendNotifications(workspace: Workspace, say: (message: string) => void): Promise<void> {
  const { failures } = await deliverOutbox(workspace, Date.now());
  for (const { webhook, error } of failures) say(`Webhook ${webhook} failed and will be tried again: ${error}`);
}

/** Reads, analyses and notifies until it is stopped. */
export async function follow(workspace: Workspace, paths: readonly string[], options: FollowOptions): Promise<void> {
  const { detect, stop, say, reportState, ...ingestOptions } = options;
  const analysis = new Pacer(POLL_MS, ANALYSIS_SHARE, 0);
  const analyse = repeatedAnalysis(workspace, stop);
  const retention = new Pacer(HOUR_MS, 1, 0);
  const follower = new Follower(workspace, paths, { ...ingestOptions, watcher: { ...ingestOptions.watcher, stop } });
  let sending: Promise<void> | null = null;

  async function cycle(): Promise<void> {
    reportState("reading");
    await follower.poll(Date.now());
    if (!detect || stop.aborted) return;
    await analysis.runIfDue(async () => {
      reportState("detecting");
      await analyse();
      if (!stop.aborted) await retention.runIfDue(() => applyRetention(workspace, Date.now()));
    });
  }

  try {
    while (!stop.aborted) {
      await withWriterLock(workspace, "egresscope ingest --follow", say, cycle, stop);
      reportState("following");
      // A slow receiver must not hold up the reading.
      sending ??= sendNotifications(workspace, say)
        .catch((error: unknown) => say(`Cannot send notifications: ${messageOf(error)}`))
        .finally(() => {
          sending = null;
        });
      await sleep(POLL_MS, null, { signal: stop }).catch(() => {});
    }
  } catch (error) {
    // Stopping cuts short any wait for the lock or for the store.
    if (!stop.aborted) throw error;
  } finally {
    await follower.close();
    await sending;
  }
}
