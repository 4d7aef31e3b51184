import { defineConfig } from "@playwright/test";
import { findChromium } from "./scripts/find-chromium.mjs";

export default defineConfig({
  testDir: "e2e",
  testMatch: "**/*.spec.ts",
  outputDir: process.env.EGRESSCOPE_TEST_OUTPUT ?? "test-results/e2e",
  // The timeouts only end a hang. No test measures speed, and all must pass on a busy machine with two cores.
  timeout: 360_000,
  expect: { timeout: 45_000 },
  // Tests also wait, for servers and for retries, so two workers would leave two cores partly idle.
  workers: 3,
  forbidOnly: Boolean(process.env.CI),
  reporter: process.env.PLAYWRIGHT_JSON_OUTPUT_FILE ? [["list"], ["json"]] : "list",
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 45_000,
    channel: "chromium",
    screenshot: "only-on-failure",
    launchOptions: { executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] },
  },
  projects: [
    { name: "product", testIgnore: ["e2e/services/**", "e2e/package/**"] },
    { name: "services", testDir: "e2e/services", workers: 2 },
    { name: "package", testDir: "e2e/package" },
  ],
});
