// The steps that take a fresh clone to a running product. They use only Node itself, since nothing may be installed yet.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

const BUILD_STAMP = join(ROOT, "dist/.source-digest");
const SOURCE_FOLDERS = ["app", "cli", "components", "db", "ingest", "lib", "usecases"];
const SOURCE_FILES = ["package.json", "package-lock.json", "next.config.ts", "postcss.config.mjs", "scripts/build-cli.mjs"];
const TEST_FILE = /\.test\.tsx?$|[/\\](fixtures|testing)[/\\]/;

/** Runs a program in the project's root, and tells whether it succeeded. */
export function attempt(program, args, env = {}) {
  const options = { cwd: ROOT, stdio: "inherit", env: { ...process.env, NEXT_TELEMETRY_DISABLED: "1", ...env } };
  return spawnSync(program, args, options).status === 0;
}

export function run(program, args, env) {
  if (attempt(program, args, env)) return;
  console.error(`Failed: ${program} ${args.join(" ")}`);
  process.exit(1);
}

export function tool(name) {
  return join(ROOT, "node_modules/.bin", name);
}

export function installIfMissing() {
  if (isInstalled()) return;
  console.error("Installing packages. Where SQLite has to be compiled, this takes a few minutes.");
  run("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"]);
}

/** npm writes its own lock file last, so an install that was cut short has none. */
function isInstalled() {
  const read = (file) => (existsSync(join(ROOT, file)) ? JSON.parse(readFileSync(join(ROOT, file), "utf8")) : undefined);
  if (!existsSync(join(ROOT, "node_modules/.package-lock.json"))) return false;
  return Object.entries(read("package-lock.json").packages).every(
    ([path, wanted]) => path === "" || wanted.optional || read(`${path}/package.json`)?.version === wanted.version,
  );
}

export function buildIfStale() {
  const isBuilt = existsSync(BUILD_STAMP) && existsSync(join(ROOT, ".next/BUILD_ID"));
  if (!isBuilt || readFileSync(BUILD_STAMP, "utf8") !== sourceDigest()) build();
}

export function build() {
  const digest = sourceDigest();
  // A bundle that an earlier version left would be packed.
  rmSync(join(ROOT, "dist"), { recursive: true, force: true });
  run(process.execPath, ["scripts/build-cli.mjs"]);
  // A Turbopack build reaches better-sqlite3 through a symbolic link, which `npm pack` drops.
  run(tool("next"), ["build", "--webpack"]);
  writeFileSync(BUILD_STAMP, digest);
}

function sourceDigest() {
  const inFolders = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(folder, name)),
  );
  const hash = createHash("sha256");
  for (const file of [...SOURCE_FILES, ...inFolders].sort()) {
    const path = join(ROOT, file);
    if (!TEST_FILE.test(file) && statSync(path).isFile()) hash.update(file).update(readFileSync(path));
  }
  return hash.digest("hex");
}
