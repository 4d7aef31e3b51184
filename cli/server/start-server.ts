import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { newSecret } from "../../db/auth/secrets";
import { hasValidToken } from "../../db/auth/tokens";
import { closeWorkspace, openWorkspace, type Workspace, type WorkspaceOptions } from "../../db/workspace";
import { exposureOf } from "../../lib/auth/exposure";
import { InputError, messageOf } from "../../lib/errors";
import { say } from "../command";
import { createGate } from "./gate";
import { DEFAULT_HOST, DEFAULT_PORT, type ListenOptions } from "./listen-options";
import { loadPages } from "./pages";

export interface RunningServer {
  url: string;
  workspace: Workspace;
  close(): Promise<void>;
}

const SIGN_IN_NOTES = { none: "", tokens: " (sign-in by token)", proxy: " (sign-in by reverse proxy)" };

/** Migrates the database, serves the dashboard behind the gate, and says where. */
export async function startServer(options: WorkspaceOptions & ListenOptions): Promise<RunningServer> {
  const { host = DEFAULT_HOST, port = DEFAULT_PORT } = options;
  const workspace = await openWorkspace(options);
  const server = createServer({ requestTimeout: 60_000, headersTimeout: 20_000 });
  const close = async () => {
    server.close();
    server.closeAllConnections();
    await closeWorkspace(workspace);
  };

  try {
    const { db, settings } = workspace;
    const exposure = exposureOf(host, settings.server, hasValidToken(db, Date.now()));
    const url = await listen(server, host, port);
    const key = newSecret();
    const loading = loadPages({ ...options, url, key });
    const gate = createGate({
      db,
      settings: settings.server,
      proxySecret: process.env.EGRESSCOPE_PROXY_SECRET,
      exposure,
      key,
      pages: async (request, response) => (await loading)(request, response),
      log: say,
    });
    server.on("request", gate);
    await loading;
    say(`Egresscope is serving at ${url}${SIGN_IN_NOTES[exposure.auth]}`);
    return { url, workspace, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Gives the address at which this machine reaches the server. */
async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const inUse = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    throw new InputError(
      inUse ? `Port ${port} is in use on ${host}. Choose another with --port.` : `Cannot listen on ${host}: ${messageOf(error)}`,
    );
  }
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`;
}
