import { once } from "node:events";
import { type Command, Option } from "commander";
import { countAlerts } from "../../db/alerts/find-alerts";
import { waitingForStore } from "../../db/wait-for-store";
import type { Workspace, WorkspaceOptions } from "../../db/workspace";
import { analyse } from "../../ingest/analyse";
import type { FileReport } from "../../ingest/file-account";
import { follow, sendNotifications } from "../../ingest/follow/follow";
import { type ReportState, withHeartbeat } from "../../ingest/heartbeat";
import { type IngestWatcher, ingestPaths, settlingNowAndThen } from "../../ingest/ingest";
import { Pacer } from "../../ingest/pacer";
import { STANDARD_INPUT } from "../../ingest/read/read-file";
import { withWriterLock } from "../../ingest/writer-lock";
import { UsageError } from "../../lib/errors";
import { counted } from "../../lib/text/printable";
import { SECOND_MS } from "../../lib/time/periods";
import { OPEN_STATES } from "../../lib/triage/alert-record";
import { adoptSettings } from "../../usecases/settings/settings";
import { withStoredSettings } from "../../usecases/workspace";
import { addCommand, say, withWorkspace } from "../command";
import { terminalWatcher } from "../ingest-report";
import { addReadingOptions, type ReadingOptions, readingOptionsOf } from "../reading-options";
import { untilStopped } from "../server/until-stopped";

interface IngestFlags extends WorkspaceOptions, ReadingOptions {
  follow?: boolean;
  json?: boolean;
  detect: boolean;
  storedSettings?: boolean;
}

const LABEL = "egresscope ingest";
/** What a shell reports for Ctrl-C. */
const INTERRUPTED = 130;

export function registerIngest(program: Command): void {
  addReadingOptions(addCommand(program, "ingest [paths...]", "read log files, folders or - and run the detectors"))
    .option("--follow", "keep reading as the logs grow and rotate")
    .option("--json", "print each file's counts as JSON")
    .option("--no-detect", "only store events, and leave detection to the dashboard's host")
    // For the worker of `serve`, whose restart must not undo a version that was adopted since.
    .addOption(new Option("--stored-settings").hideHelp())
    .action(async (paths: string[], flags: IngestFlags) => {
      if (paths.length === 0 && !flags.follow) throw new UsageError("Name a log file, a folder, or - for standard input.");
      const isPiped = paths.includes(STANDARD_INPUT);
      if (flags.follow && isPiped && paths.length > 1) throw new UsageError("--follow takes either standard input or paths.");
      const isFollowing = flags.follow && !isPiped;
      const stop = stopSignal();
      await withWorkspace(flags, (opened) => {
        const workspace = waitingForStore(
          flags.storedSettings ? withStoredSettings(opened) : adoptSettings(opened, flags, say),
          say,
          stop,
        );
        const work = (reportState: ReportState) =>
          isFollowing ? followPaths(workspace, paths, flags, reportState, stop) : readOnce(workspace, paths, flags, reportState);
        if (isFollowing) return withHeartbeat(workspace.store, paths, work);
        // Every commit leaves the database whole, so there is nothing to finish but the worker's own record.
        const interruption = once(stop, "abort").then(() => "interrupted");
        return withHeartbeat(workspace.store, paths, (reportState) => Promise.race([work(reportState), interruption])).then(
          (outcome) => {
            if (outcome) process.exit(INTERRUPTED);
          },
        );
      });
    });
}

function stopSignal(): AbortSignal {
  const stopping = new AbortController();
  void untilStopped().then(() => stopping.abort());
  // The channel to `serve` closes however that process ends.
  process.once("disconnect", () => stopping.abort());
  process.channel?.unref();
  if (process.send && !process.connected) stopping.abort();
  return stopping.signal;
}

async function followPaths(
  workspace: Workspace,
  paths: string[],
  flags: IngestFlags,
  reportState: ReportState,
  stop: AbortSignal,
): Promise<void> {
  const { onFile } = terminalWatcher();
  const watcher: IngestWatcher = {
    guard: flags.detect ? settlingNowAndThen(workspace) : undefined,
    onFile(report) {
      if (report.error === null && report.records === report.duplicate) return;
      onFile?.(report);
      if (flags.json) printJson([report]);
    },
  };
  await follow(workspace, paths, {
    ...readingOptionsOf(flags),
    watcher,
    detect: flags.detect,
    stop,
    say,
    reportState,
  });
}

async function readOnce(workspace: Workspace, paths: string[], flags: IngestFlags, reportState: ReportState): Promise<void> {
  const locked = <Result>(work: () => Promise<Result>) => withWriterLock(workspace, LABEL, say, work);
  const isPiped = paths.includes(STANDARD_INPUT);
  const detect = async () => {
    if (flags.detect) await locked(() => analyse(workspace));
  };
  const guard = flags.detect ? settlingNowAndThen(workspace) : (commit: () => Promise<void>) => commit();
  const whilePiped = new Pacer(5 * SECOND_MS, 0.2, flags.follow ? 0 : undefined);
  const watcher: IngestWatcher = {
    ...terminalWatcher(),
    guard: (commit) => locked(() => guard(commit)),
    onPause: () => whilePiped.runIfDue(() => detect().then(() => sendNotifications(workspace, say))),
  };
  const work = async () => {
    const reports = await ingestPaths(workspace, paths, { ...readingOptionsOf(flags), watcher });
    reportState("detecting");
    await detect();
    return reports;
  };
  // A pipe may never end, so it takes turns with other writers.
  const reports = await (isPiped ? work() : locked(work));

  if (flags.json) printJson(reports);
  if (reports.length === 0) say("There are no log files there.");
  if (reports.some(({ error }) => error !== null)) process.exitCode = 1;
  if (!flags.detect) return;
  if (reports.some(({ records }) => records > 0)) {
    say(`${counted(countAlerts(workspace.db, { states: OPEN_STATES, minSeverity: "medium" }, Date.now()), "open alert")}.`);
  }
  await sendNotifications(workspace, say);
}

function printJson(reports: FileReport[]): void {
  const files = reports.map(({ remarks, ...report }) => ({
    ...report,
    remarks: remarks.map(({ type, reason, count, line, text }) => ({ type, reason, count, line, example: text })),
  }));
  process.stdout.write(`${JSON.stringify({ files })}\n`);
}
