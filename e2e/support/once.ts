import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "@playwright/test";

/**
 * Does costly work once for all tests and workers of a run, and gives each its result, which must survive JSON.
 * `make` gets a folder for files that it wants to keep. Playwright empties its parent before the next run.
 */
export async function oncePerRun<Result>(name: string, make: (folder: string) => Promise<Result>): Promise<Result> {
  const { outputDir } = test.info().project;
  const folder = join(outputDir, `once-${name}`);
  const result = join(folder, "result.json");
  mkdirSync(outputDir, { recursive: true });
  while (!existsSync(result)) {
    // Only the worker that creates the folder is told its path.
    if (mkdirSync(folder, { recursive: true }) === undefined) {
      await sleep(100);
      continue;
    }
    try {
      writeFileSync(`${result}.partial`, JSON.stringify(await make(folder)));
      renameSync(`${result}.partial`, result);
    } catch (error) {
      rmSync(folder, { recursive: true });
      throw error;
    }
  }
  return JSON.parse(readFileSync(result, "utf8"));
}
