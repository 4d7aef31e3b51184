import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

// The headless shell is the same engine without the browser's own windows, and opens a page with half the work.
const PROGRAM_NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_PATHS = [
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/** The browser named by EGRESSCOPE_CHROMIUM, or else one that is installed. Undefined leaves the choice to Playwright. */
export function findChromium(env = process.env) {
  if (env.EGRESSCOPE_CHROMIUM) {
    if (!existsSync(env.EGRESSCOPE_CHROMIUM)) throw new Error(`EGRESSCOPE_CHROMIUM names no file: ${env.EGRESSCOPE_CHROMIUM}`);
    return env.EGRESSCOPE_CHROMIUM;
  }
  const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
  const onPath = PROGRAM_NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return [...onPath, ...MAC_PATHS].find((path) => existsSync(path));
}
