import { type Command, Option } from "commander";
import { checkDatabase } from "../../db/database";
import { databasePath, type Workspace, type WorkspaceOptions } from "../../db/workspace";
import { SEVERITIES, type Severity } from "../../lib/alert/alert";
import { defang } from "../../lib/notify/defang";
import { counted, printable } from "../../lib/text/printable";
import { type Alert, headlineOf, INBOX_SEVERITY, OPEN_STATES } from "../../lib/triage/alert-record";
import { subjectLabel } from "../../lib/triage/labels";
import { alertExportRow } from "../../usecases/alerts/export-alerts";
import { alertsMatching } from "../../usecases/alerts/matching-alerts";
import { addCommand, say, withWorkspace } from "../command";

const FOUND_ALERTS = 3;

interface CheckOptions extends WorkspaceOptions {
  severity: Severity;
  run?: string;
  incidents?: true;
  json?: true;
}

export function registerCheck(program: Command): void {
  addCommand(program, "check", `list open alerts, and exit with ${FOUND_ALERTS} if there are any`)
    .addOption(new Option("--severity <severity>", "the lowest severity that counts").choices(SEVERITIES).default(INBOX_SEVERITY))
    .option("--run <id>", "only alerts that this run, or this client, is part of")
    .option("--incidents", "count confirmed incidents too")
    .option("--json", "print the alerts as `export alerts` does")
    .action((options: CheckOptions) => {
      // Opening would create it, and a gate must not pass because of a mistyped path.
      checkDatabase(databasePath(options));
      return withWorkspace(options, (workspace) => check(workspace, options));
    });
}

async function check(workspace: Workspace, { severity, run, incidents, json }: CheckOptions): Promise<void> {
  const actors = run === undefined ? undefined : [run];
  const query = { states: [...OPEN_STATES, "incident" as const], minSeverity: severity };
  const unresolved = await alertsMatching(workspace, query, { actors }, Date.now());
  const found = unresolved.filter(({ state }) => incidents || state !== "incident");

  process.stdout.write(json ? `${JSON.stringify(found.map(alertExportRow), null, 2)}\n` : found.map(line).join(""));
  if (found.length > 0) process.exitCode = FOUND_ALERTS;

  // A quiet check prints nothing, so that cron sends no mail. These are the cases where quiet would mislead.
  if ((await workspace.store.scan({ filter: { actors, scope: "all" }, limit: 1 })).length === 0) {
    say(
      run === undefined
        ? "No events are stored, so nothing was checked."
        : `No events of ${run} are stored, so nothing was checked.`,
    );
  }
  if (run !== undefined && unresolved.length > found.length) {
    say(`${run} is part of ${counted(unresolved.length - found.length, "confirmed incident")}, which only --incidents counts.`);
  }
}

function line(alert: Alert): string {
  const { severity, summary } = headlineOf(alert);
  return `${[severity, alert.state, alert.id, printable(subjectLabel(alert.subject)), defang(summary)].join("\t")}\n`;
}
