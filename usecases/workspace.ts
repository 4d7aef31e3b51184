// How commands and pages come by a workspace, which they then hand to the other use cases.
import { checkDatabase, makeCommitsDurable } from "../db/database";
import {
  closeWorkspace,
  databasePath,
  openWorkspace,
  type Workspace,
  type WorkspaceOptions,
  withStoredSettings,
} from "../db/workspace";
import { explainWriteFailure } from "../db/write-failure";
import { adoptSettings } from "./settings/settings";

export { packageRoot } from "../db/package-root";
export { waitingForStore } from "../db/wait-for-store";
export {
  closeWorkspace,
  configPath,
  databasePath,
  loadSettings,
  type Workspace,
  type WorkspaceOptions,
  withLatestSettings,
  withStoredSettings,
} from "../db/workspace";

/** Opens the workspace for one command, creating or upgrading its database if need be. */
export async function withWorkspace<T>(options: WorkspaceOptions, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const workspace = await openWorkspace(options);
  try {
    return await work(workspace);
  } catch (error) {
    throw explainWriteFailure(error, databasePath(options));
  } finally {
    await closeWorkspace(workspace);
  }
}

/** For a command that changes events or alerts. It adopts the configuration file, if one is named. */
export function withAdoptedSettings<T>(
  options: WorkspaceOptions,
  say: (message: string) => void,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  return withWorkspace(options, (workspace) => work(adoptSettings(workspace, options, say)));
}

/** For a command that a mistyped path would mislead: it fails, and leaves no empty database behind. */
export function withExistingWorkspace<T>(options: WorkspaceOptions, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  checkDatabase(databasePath(options));
  return withWorkspace(options, work);
}

/** For the web server, which keeps it open. Each decision is on disk before a page confirms it. */
export async function openServerWorkspace(...how: Parameters<typeof openWorkspace>): Promise<Workspace> {
  const workspace = await openWorkspace(...how);
  makeCommitsDurable(workspace.db);
  return withStoredSettings(workspace);
}
