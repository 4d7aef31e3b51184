import { type Command, Option } from "commander";
import { SEVERITIES } from "../../lib/alert/alert";
import { UsageError } from "../../lib/errors";
import { defang } from "../../lib/notify/defang";
import { printable } from "../../lib/text/printable";
import { type Alert, INBOX_SEVERITY, shownSeverity } from "../../lib/triage/alert-record";
import { subjectLabel } from "../../lib/triage/labels";
import { type CheckRequest, checkEach } from "../../usecases/alerts/check";
import { alertExportRow } from "../../usecases/alerts/export-alerts";
import { type WorkspaceOptions, withExistingWorkspace } from "../../usecases/workspace";
import { addCommand, repeated, say, withCurrentAlerts } from "../command";

const FOUND_ALERTS = 3;

type CheckOptions = WorkspaceOptions & Omit<CheckRequest, "run" | "eval"> & { run?: string[]; eval?: string[]; json?: true };

export function registerCheck(program: Command): void {
  addCommand(program, "check", `list open and confirmed alerts, and exit with ${FOUND_ALERTS} if there are any`)
    .addOption(new Option("--severity <severity>", "the lowest severity that counts").choices(SEVERITIES).default(INBOX_SEVERITY))
    .option("--run <id>", "only alerts whose evidence holds this run, or this client; may be repeated", repeated)
    .option("--eval <name>", "only alerts whose evidence holds a run of this eval; may be repeated", repeated)
    .option("--incidents", "count confirmed incidents", true)
    .option("--no-incidents", "count only alerts that still need a decision")
    .option("--json", "print the alerts as `export alerts` does")
    .action((options: CheckOptions) =>
      withExistingWorkspace(options, async (workspace) => {
        const { alerts, cautions } = await checkEach(await withCurrentAlerts(workspace), requestsOf(options), Date.now());
        process.stdout.write(
          options.json ? `${JSON.stringify(alerts.map(alertExportRow), null, 2)}\n` : alerts.map(line).join(""),
        );
        // A quiet check prints nothing else, so that cron sends no mail.
        for (const caution of cautions) say(caution);
        if (alerts.length > 0) process.exitCode = FOUND_ALERTS;
      }),
    );
}

function requestsOf({ run: runs = [], eval: evals = [], ...rest }: CheckOptions): CheckRequest[] {
  if (runs.length === 0) return evals.length === 0 ? [rest] : evals.map((name) => ({ ...rest, eval: name }));
  if (evals.length > 1) throw new UsageError("with --run, name at most one --eval");
  return runs.map((run) => ({ ...rest, run, eval: evals[0] }));
}

function line(alert: Alert): string {
  return `${[shownSeverity(alert), alert.state, alert.id, printable(subjectLabel(alert.subject)), defang(alert.summary)].join("\t")}\n`;
}
