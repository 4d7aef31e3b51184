import { build, buildIfStale, installIfMissing } from "./project.mjs";

installIfMissing();
if (process.argv.includes("--if-stale")) buildIfStale();
else build();
