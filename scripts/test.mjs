// Runs every stage of a suite, even after one has failed. Usage: test.mjs [default|services|package]
import { execFile } from "node:child_process";
import { ensureChromium } from "./ensure-chromium.mjs";
import { attempt, buildIfStale, installIfMissing, ROOT, tool } from "./project.mjs";

const REPORTS = "test-results/reports";

function vitest(project, ...options) {
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${REPORTS}/vitest-${project}.json`];
  return attempt(tool("vitest"), ["run", "--project", project, "--passWithNoTests", ...options, ...reporters]);
}

function playwright(project) {
  buildIfStale();
  ensureChromium();
  return attempt(tool("playwright"), ["test", "--project", project, "--output", `test-results/${project}`], {
    PLAYWRIGHT_JSON_OUTPUT_FILE: `${REPORTS}/playwright-${project}.json`,
  });
}

/** This build is silent: if it fails, the next stage builds again and shows why. */
async function whileBuilding(stage) {
  const args = ["scripts/build.mjs", "--if-stale"];
  const built = new Promise((resolve) => execFile(process.execPath, args, { cwd: ROOT }, resolve));
  const passed = stage();
  await built;
  return passed;
}

const SUITES = {
  default: {
    lint: () => attempt(tool("biome"), ["check", "--error-on-warnings"]),
    types: () => attempt(tool("tsc"), []),
    "unit tests": () => whileBuilding(() => vitest("unit", "--maxWorkers=100%")),
    "end-to-end tests": () => playwright("product"),
  },
  services: {
    "unit tests on services": () => vitest("services"),
    "end-to-end tests on services": () => playwright("services"),
  },
  package: {
    "tests of the installed package": () => playwright("package"),
  },
};

const [suite = "default"] = process.argv.slice(2);
if (!Object.hasOwn(SUITES, suite)) {
  console.error(`The suites are ${Object.keys(SUITES).join(", ")}. To run one file, use npx vitest or npx playwright test.`);
  process.exit(2);
}

installIfMissing();
const failed = [];
for (const [name, stage] of Object.entries(SUITES[suite])) {
  console.log(`\n== ${name}`);
  if (!(await stage())) failed.push(name);
}
console.log(failed.length === 0 ? "\nEvery stage passed." : `\nFailed: ${failed.join(", ")}.`);
process.exitCode = failed.length === 0 ? 0 : 1;
