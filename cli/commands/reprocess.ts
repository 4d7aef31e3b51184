import type { Command } from "commander";
import { Pipeline, type Reprocessed } from "../../ingest/pipeline";
import { previewReprocess } from "../../ingest/preview";
import { defang } from "../../lib/notify/defang";
import { counted, printable } from "../../lib/text/printable";
import type { Alert } from "../../lib/triage/alert-record";
import { subjectLabel } from "../../lib/triage/labels";
import { type WorkspaceOptions, withAdoptedSettings, withExistingWorkspace } from "../../usecases/workspace";
import { addCommand, say } from "../command";
import { stopSignal } from "../stop-signal";

export function registerReprocess(program: Command): void {
  addCommand(program, "reprocess", "apply the settings to the stored history, and name the alerts that change")
    .option("--dry-run", "only say what would change")
    .action(async (flags: WorkspaceOptions & { dryRun?: boolean }) => {
      const options = { command: "reprocess", say };
      if (!flags.dryRun)
        return report(await withAdoptedSettings(flags, say, (workspace) => new Pipeline(workspace, options).reprocess()), false);
      // Ctrl-C must not leave the scratch copy behind.
      const stop = stopSignal();
      const preview = await withExistingWorkspace(flags, (workspace) => previewReprocess(workspace, { ...options, stop }));
      stop.throwIfAborted();
      report(preview, true);
    });
}

function report({ changedEvents, prunedDays, alerts: { added, changed, retired } }: Reprocessed, isDryRun: boolean): void {
  const line = (change: string, { id, subject, summary }: Alert, severity: string) =>
    `${[change, severity, id, printable(subjectLabel(subject)), printable(defang(summary))].join("\t")}\n`;
  const lines = [
    ...added.map((alert) => line("added", alert, alert.severity)),
    ...changed.map(({ before, after }) =>
      line("changed", after, before.severity === after.severity ? after.severity : `${before.severity} to ${after.severity}`),
    ),
    ...retired.map((alert) => line("retired", alert, alert.severity)),
  ];
  process.stdout.write(lines.join(""));
  const [change, be, stay] = isDryRun ? ["would change", " would be", "would stay"] : ["changed", "", "stayed"];
  const sentences = [
    `${counted(changedEvents, "event")} ${change}.`,
    prunedDays > 0 && `${counted(prunedDays, "pruned day")} ${stay} as before.`,
    `${counted(added.length, "alert")}${be} added, ${changed.length} changed and ${retired.length} retired.`,
  ];
  say(sentences.filter(Boolean).join(" "));
}
