// Bundles the command line and its threads. Usage: build-cli.mjs [OUT_FOLDER]
import { chmodSync } from "node:fs";
import { build } from "rolldown";

const [folder = "dist"] = process.argv.slice(2);
const ENTRIES = {
  cli: "cli/main.ts",
  "query-thread": "db/sqlite/threads/query-thread.ts",
};

// Rolldown leaves a module's constants `const`, so that V8 can fold them into the loops that read logs.
await build(
  Object.entries(ENTRIES).map(([name, input]) => ({
    input,
    platform: "node",
    external: ["next", "better-sqlite3", "tinypool"],
    transform: { target: "node20" },
    output: {
      file: `${folder}/${name}.js`,
      codeSplitting: false,
      banner: "#!/usr/bin/env node",
      // Each thread reads its whole bundle as it starts, and does so faster if that is short and in ASCII.
      charset: "ascii",
      comments: { legal: true, annotation: false, jsdoc: false },
    },
  })),
);
chmodSync(`${folder}/cli.js`, 0o755);
