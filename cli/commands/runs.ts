import type { Command } from "commander";
import { IANAZone } from "luxon";
import { Pipeline } from "../../ingest/pipeline";
import type { ImportOptions, ImportReport } from "../../ingest/runs/import-runs";
import { UsageError } from "../../lib/errors";
import { counted } from "../../lib/text/printable";
import type { WorkspaceOptions } from "../../usecases/workspace";
import { withAdoptedSettings } from "../../usecases/workspace";
import { addCommand, say } from "../command";

interface ImportFlags extends WorkspaceOptions, ImportOptions {
  json?: boolean;
  detect: boolean;
}

const MAX_MESSAGES_PER_FILE = 10;

export function registerRuns(program: Command): void {
  const runs = program.command("runs").description("tell Egresscope about runs");
  addCommand(runs, "import <paths...>", "read run manifests (CSV or JSON Lines), Inspect logs, or folders of them")
    .option("--timezone <zone>", "the zone of times that have no offset (default: UTC)")
    .option("--json", "print each file's counts and faults as JSON")
    .option("--no-detect", "only store the runs, and leave attribution and detection to the dashboard's host")
    .action(async (paths: string[], flags: ImportFlags) => {
      if (flags.timezone !== undefined && !IANAZone.isValidZone(flags.timezone)) {
        throw new UsageError("--timezone: name a zone such as UTC or Europe/Berlin.");
      }
      const files = await withAdoptedSettings(flags, say, (workspace) =>
        new Pipeline(workspace, { command: "runs import", say, detect: flags.detect }).importRuns(paths, flags),
      );
      for (const report of files) sayReport(report);
      if (flags.json) process.stdout.write(`${JSON.stringify({ files })}\n`);
      if (files.some(({ faults }) => faults.length > 0)) process.exitCode = 1;
    });
}

function sayReport({ path, format, runs, faults, notes }: ImportReport): void {
  if (format) say(`${path}: imported ${counted(runs, "run")} from ${format === "inspect" ? "an Inspect log" : "a manifest"}`);
  const messages = [...faults, ...notes];
  for (const message of messages.slice(0, MAX_MESSAGES_PER_FILE)) say(`${path}: ${message}`);
  if (messages.length > MAX_MESSAGES_PER_FILE)
    say(`${path}: and ${messages.length - MAX_MESSAGES_PER_FILE} more; --json lists all`);
}
