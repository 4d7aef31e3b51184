import { type Command, Option } from "commander";
import { Pipeline } from "../../ingest/pipeline";
import type { FileReport } from "../../ingest/read/file-account";
import { STANDARD_INPUT } from "../../ingest/read/inputs";
import { UsageError } from "../../lib/errors";
import { counted } from "../../lib/text/printable";
import { countOpenAlerts } from "../../usecases/alerts/alert-changes";
import { adoptSettings } from "../../usecases/settings/settings";
import { type WorkspaceOptions, withStoredSettings, withWorkspace } from "../../usecases/workspace";
import { addCommand, say } from "../command";
import { describeFile, terminalWatcher } from "../ingest-report";
import { addReadingOptions, type ReadingOptions, readingOptionsOf } from "../reading-options";
import { stopSignal } from "../stop-signal";

interface IngestFlags extends WorkspaceOptions, ReadingOptions {
  follow?: boolean;
  json?: boolean;
  detect: boolean;
  storedSettings?: boolean;
}

/** What a shell reports for Ctrl-C. */
const INTERRUPTED = 130;

export function registerIngest(program: Command): void {
  addReadingOptions(addCommand(program, "ingest [paths...]", "read log files, folders or - and run the detectors"))
    .option("--follow", "keep reading as the logs grow and rotate")
    .option("--json", "print each file's counts as JSON")
    .option("--no-detect", "only store events, and leave detection to the dashboard's host")
    // For the worker of `serve`, whose restart must not undo a version that was adopted since.
    .addOption(new Option("--stored-settings").hideHelp())
    .action(ingest);
}

async function ingest(paths: string[], flags: IngestFlags): Promise<void> {
  if (paths.length === 0 && !flags.follow) throw new UsageError("Name a log file, a folder, or - for standard input.");
  const isPiped = paths.includes(STANDARD_INPUT);
  if (flags.follow && isPiped && paths.length > 1) throw new UsageError("--follow takes either standard input or paths.");
  const isFollowing = flags.follow && !isPiped;
  const stop = stopSignal();
  await withWorkspace(flags, async (opened) => {
    const workspace = flags.storedSettings ? withStoredSettings(opened) : adoptSettings(opened, flags, say);
    const pipeline = new Pipeline(workspace, {
      command: isFollowing ? "ingest --follow" : "ingest",
      say,
      stop,
      detect: flags.detect,
    });
    if (isFollowing) return pipeline.follow(paths, { ...readingOptionsOf(flags), onFile: (report) => tellNews(report, flags) });

    const reports = await pipeline.ingest(paths, { ...readingOptionsOf(flags), ...terminalWatcher() });
    // Every commit leaves the database whole, so there is nothing to finish.
    if (reports === null) process.exit(INTERRUPTED);
    if (flags.json) printJson(reports);
    if (reports.length === 0) say("There are no log files there.");
    if (reports.some(({ error }) => error !== null)) process.exitCode = 1;
    if (flags.detect && reports.some(({ records }) => records > 0)) say(`${counted(countOpenAlerts(workspace), "open alert")}.`);
  });
}

function tellNews(report: FileReport, { json }: IngestFlags): void {
  if (report.error === null && report.records === report.duplicate) return;
  say(describeFile(report));
  if (json) printJson([report]);
}

function printJson(reports: FileReport[]): void {
  const files = reports.map(({ remarks, ...report }) => ({
    ...report,
    remarks: remarks.map(({ type, reason, count, line, text }) => ({ type, reason, count, line, example: text })),
  }));
  process.stdout.write(`${JSON.stringify({ files })}\n`);
}
