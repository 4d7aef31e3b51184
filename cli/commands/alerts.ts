import { Argument, type Command } from "commander";
import { ALERT_STATES, type AlertState } from "../../lib/alert/alert";
import { InputError } from "../../lib/errors";
import { SYSTEM_AUTHOR } from "../../lib/triage/entry";
import { STATE_LABELS, subjectLabel } from "../../lib/triage/labels";
import { decisionSchema, parseRequest } from "../../lib/triage/requests";
import { statedName } from "../../lib/triage/stated-name";
import { decide, requireAlert } from "../../usecases/alerts/decide";
import { type WorkspaceOptions, withExistingWorkspace } from "../../usecases/workspace";
import { addCommand, say, userName, withCountedEvidence } from "../command";

export function registerAlerts(program: Command): void {
  const alerts = program.command("alerts").description("triage alerts");
  addCommand(alerts, "set <id>", "set an alert's state, as its page does")
    .addArgument(new Argument("<state>").choices(ALERT_STATES))
    .option("--note <text>", "what you found, for the alert's history", "")
    .option("--author <name>", "who decides (default: your user name)")
    .action((id: string, state: AlertState, options: WorkspaceOptions & { note: string; author?: string }) =>
      withExistingWorkspace(options, async (workspace) => {
        const author = statedName(options.author ?? userName());
        if (author === null) throw new InputError(`Give your name with --author. It cannot be ${SYSTEM_AUTHOR}.`);
        const alert = requireAlert(await withCountedEvidence(workspace), id);
        const seen = { id, state: alert.state, signalCount: alert.signals.length };
        const request = parseRequest(decisionSchema, { alerts: [seen], state, note: options.note });
        const { changed, conflicts } = decide(workspace, request, { author, nowMs: Date.now() });
        if (conflicts > 0)
          throw new InputError(`The alert ${id} changed just now, and stayed as it was. Look again, then decide.`);
        say(
          `${subjectLabel(alert.subject)} ${changed > 0 ? "is now" : "was already"} marked as ${STATE_LABELS[state].toLowerCase()}.`,
        );
      }),
    );
}
