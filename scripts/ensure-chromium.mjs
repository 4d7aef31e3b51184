import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { findChromium } from "./find-chromium.mjs";
import { attempt, tool } from "./project.mjs";

/** Installs Playwright's Chromium where there is none, or Debian's where that download fails. */
export function ensureChromium() {
  if (findChromium() || hasPlaywrightChromium()) return;
  console.error("No Chromium was found. Installing one.");
  if (attempt(tool("playwright"), ["install", "--no-shell", "chromium"])) return;
  const install = (browser) => aptGet("install", "--yes", "--no-install-recommends", browser, "fonts-liberation");
  if (aptGet("update") && (install("chromium-headless-shell") || install("chromium"))) return;
  console.error("Cannot install Chromium. Install it or Chrome yourself, and put it on PATH or name it in EGRESSCOPE_CHROMIUM.");
  process.exit(1);
}

function hasPlaywrightChromium() {
  return existsSync(createRequire(import.meta.url)("@playwright/test").chromium.executablePath());
}

function aptGet(...args) {
  if (process.getuid?.() !== 0) return attempt("sudo", ["apt-get", ...args]);
  return attempt("apt-get", args, { DEBIAN_FRONTEND: "noninteractive" });
}
