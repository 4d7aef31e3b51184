import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { temporaryFolder } from "../../db/testing/temporary-folder";
import { testWorkspace } from "../../db/testing/workspace";
import { scanAll } from "../../lib/store/scan-all";

export const START_MS = Date.UTC(2026, 4, 4, 12);

/** A line of Squid's native format, for a request that started `second` seconds after `START_MS`. */
export function squidLine(second, { url = `http://docs.example/page/${second}`, user = "run-1", client = "10.0.0.1" } = {}) {
  const ended = ((START_MS + second * 1000 + 20) / 1000).toFixed(3);
  return `${ended}     20 ${client} TCP_MISS/200 1000 GET ${url} ${user} HIER_DIRECT/198.51.100.7 text/html\n`;
}

/** The line that the recommended format has for the request of `squidLine`. */
export function egressLine(second, { url = `http://docs.example/page/${second}`, user = "run-1", client = "10.0.0.1" } = {}) {
  const ended = ((START_MS + second * 1000 + 20) / 1000).toFixed(3);
  return `ts=${ended} dur=20 src=${client} user=${user} method=GET status=200 result=TCP_MISS hier=HIER_DIRECT bytes_out=200 bytes_in=1000 url=${url}\n`;
}

export function squidLines(first, count) {
  return Array.from({ length: count }, (_, index) => squidLine(first + index)).join("");
}

export function logFolder(settings = {}) {
  const folder = temporaryFolder();
  const workspace = testWorkspace(settings);
  const pathOf = (name) => join(folder, name);
  return {
    folder,
    workspace,
    pathOf,
    write(name, content) {
      mkdirSync(dirname(pathOf(name)), { recursive: true });
      writeFileSync(pathOf(name), content);
      return pathOf(name);
    },
    events: () => scanAll(workspace.store, { scope: "all" }),
  };
}
