// Bundles the command line and its threads. Usage: build-cli.mjs [OUT_FOLDER]
import { build } from "esbuild";

await build({
  entryPoints: {
    cli: "cli/main.ts",
    "reader-thread": "ingest/read/reader-thread.ts",
    "checkpoint-thread": "db/checkpoint-thread.ts",
    "judge-thread": "ingest/detection/judge-thread.ts",
  },
  outdir: process.argv[2] ?? "dist",
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20",
  external: ["next", "better-sqlite3"],
  // Bundled CommonJS packages still call require().
  banner: {
    js: '#!/usr/bin/env node\nimport { createRequire as bundleRequire } from "node:module";\nconst require = bundleRequire(import.meta.url);',
  },
  logLevel: "warning",
});
