import type { Command } from "commander";
import { stringify } from "yaml";
import { InputError } from "../../lib/errors";
import { isoTime } from "../../lib/time/periods";
import { settingsHistory, unadoptedSections } from "../../usecases/settings/settings";
import { type WorkspaceOptions, withExistingWorkspace } from "../../usecases/workspace";
import { addCommand, say } from "../command";

export function registerSettings(program: Command): void {
  const parent = program.command("settings").description("look at the analysis settings that the database holds");
  addCommand(parent, "show [version]", "print the settings in force, or an earlier version, as YAML").action(show);
}

function show(version: string | undefined, options: WorkspaceOptions): Promise<void> {
  return withExistingWorkspace(options, async (workspace) => {
    const history = settingsHistory(workspace.db);
    const shown = version === undefined ? history.at(-1) : history.find((stored) => String(stored.version) === version);
    if (!shown && version !== undefined) throw new InputError(`There is no settings version ${version}.`);
    const title = shown
      ? `Version ${shown.version} of ${history.length}, adopted at ${isoTime(shown.atMs)} from ${JSON.stringify(shown.file)}`
      : "No settings have been adopted, so the defaults hold";
    process.stdout.write(`# ${title}\n${stringify(shown?.settings ?? {})}`);
    const unadopted = unadoptedSections(workspace);
    if (unadopted.length > 0)
      say(`The configuration file differs in ${unadopted.join(", ")}. \`egresscope reprocess\` adopts it.`);
  });
}
