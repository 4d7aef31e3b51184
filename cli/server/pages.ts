import { existsSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "../../lib/errors";
import { databasePath, packageRoot, type WorkspaceOptions } from "../../usecases/workspace";

interface PagesOptions extends WorkspaceOptions {
  url: string;
  key: string;
}

/** Loads the built Next app into this process, and gives its request handler. */
export async function loadPages({ db, config, url, key }: PagesOptions) {
  const dir = packageRoot();
  if (!existsSync(join(dir, process.env.EGRESSCOPE_NEXT_DIR ?? ".next", "BUILD_ID"))) {
    throw new InputError(`The dashboard is not built. Run \`npm run build\` in ${dir}.`);
  }
  Object.assign(process.env, {
    NODE_ENV: "production",
    NEXT_TELEMETRY_DISABLED: "1",
    EGRESSCOPE_ROOT: dir,
    EGRESSCOPE_QUERY_THREAD: fileURLToPath(new URL("./query-thread.js", import.meta.url)),
    EGRESSCOPE_DB: databasePath({ db }),
    ...(config && { EGRESSCOPE_CONFIG: config }),
    EGRESSCOPE_GATE_KEY: key,
  });

  const { default: next } = await import("next");
  const { hostname, port } = new URL(url);
  // Next hooks WebSocket upgrades on the server that it is given, past the gate. This one never listens.
  const app = next({ dir, dev: false, hostname, port: Number(port), httpServer: createServer() });
  await app.prepare();
  const handle = app.getRequestHandler();
  return (request: IncomingMessage, response: ServerResponse) => {
    // Next sends some requests to itself at the address above, and would do so by the scheme that a reverse proxy names.
    delete request.headers["x-forwarded-proto"];
    return handle(request, response);
  };
}
