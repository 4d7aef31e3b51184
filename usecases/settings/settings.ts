import { resolve } from "node:path";
import { rememberEventStore } from "../../db/open-event-store";
import { appendSettings, settingsInForce } from "../../db/settings";
import { inTransaction } from "../../db/transaction";
import { configPath, type Workspace, type WorkspaceOptions, withStoredSettings } from "../../db/workspace";
import { differingKeys, statedSettings } from "../../lib/settings/analysis-settings";

export { settingsHistory } from "../../db/settings";

/** The sections in which a workspace's analysis settings differ from the stored ones. */
export function unadoptedSections(workspace: Workspace): string[] {
  return differingKeys(statedSettings(workspace.settings), statedSettings(withStoredSettings(workspace).settings));
}

/**
 * For a command that changes events or alerts. Where the workspace was opened with a configuration file whose analysis settings
 * differ from the stored ones, they become the next version. The pipeline then applies them to what is stored.
 */
export function adoptSettings(workspace: Workspace, options: WorkspaceOptions, say: (message: string) => void): Workspace {
  const { db, settings } = workspace;
  const file = configPath(options);
  rememberEventStore(db, settings, file !== undefined);
  if (file === undefined || unadoptedSections(workspace).length === 0) return withStoredSettings(workspace);
  const changed = inTransaction(db, () => {
    // Asked again under the write lock, in case another process just did the same.
    const sections = unadoptedSections(workspace);
    if (sections.length > 0) appendSettings(db, { atMs: Date.now(), file: resolve(file), settings: statedSettings(settings) });
    return sections;
  });
  if (changed.length > 0)
    say(`Adopted ${file} as settings version ${settingsInForce(db)?.version}. Changed: ${changed.join(", ")}.`);
  return withStoredSettings(workspace);
}
