import { openServerWorkspace, type Workspace, withLatestSettings } from "../usecases/workspace";
import { currentIdentity } from "./identity";

// Next loads this module once for each of its bundles, and they must share one connection.
const shared = globalThis as { egresscopeWorkspace?: Promise<Workspace> };

/** Gives data only to a request that passed the gate. Reading the request also keeps the build from opening a database. */
export async function getWorkspace(): Promise<Workspace> {
  await currentIdentity();
  shared.egresscopeWorkspace ??= openServerWorkspace({}, process.env.EGRESSCOPE_QUERY_THREAD).catch((error: unknown) => {
    shared.egresscopeWorkspace = undefined;
    throw error;
  });
  const workspace = withLatestSettings(await shared.egresscopeWorkspace);
  shared.egresscopeWorkspace = Promise.resolve(workspace);
  return workspace;
}
