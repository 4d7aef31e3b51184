// Builds the product and the speed benchmark, then runs the one on the other.
import { pathToFileURL } from "node:url";
import { buildIfStale, installIfMissing, ROOT } from "./project.mjs";

installIfMissing();
buildIfStale();

const { buildSync } = await import("esbuild");
const outfile = `${ROOT}.next-bench/bench.mjs`;
buildSync({
  entryPoints: [`${ROOT}scripts/bench/main.ts`],
  outfile,
  bundle: true,
  platform: "node",
  format: "esm",
  packages: "external",
});

const { bench } = await import(pathToFileURL(outfile).href);
await bench(async () => {
  const { startClickHouse } = await import("./clickhouse/loopback.mjs");
  const server = await startClickHouse();
  return { url: server.settings().url, bytesOnDisk: () => server.bytesOnDisk(), stop: () => server.stop() };
});
