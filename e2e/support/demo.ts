import { copyFileSync } from "node:fs";
import { join } from "node:path";
import type { Egresscope, Server } from "./egresscope";
import { oncePerRun } from "./once";

/** The database that `egresscope demo --db` fills, and what the command said meanwhile. */
export function filledDemo(egresscope: Egresscope): Promise<{ db: string; stderr: string }> {
  return oncePerRun("demo", async (folder) => {
    const db = join(folder, "demo.db");
    const { stderr } = await (await egresscope.demo(["--db", db])).stop();
    return { db, stderr };
  });
}

/** Serves a copy of the demo, which is much quicker than filling one. */
export async function serveDemoCopy(egresscope: Egresscope): Promise<Server> {
  copyFileSync((await filledDemo(egresscope)).db, egresscope.path("demo.db"));
  return egresscope.demo(["--db", "demo.db"]);
}
