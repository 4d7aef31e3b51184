import fc from "fast-check";
import { expect, test } from "vitest";
import { addEvents, testWorkspace } from "../../../db/testing/workspace";
import { REASONS } from "../../../lib/access/reasons";
import { scanAll } from "../../../lib/store/scan-all";
import { analyse } from "../../analyse";
import { at, Scene } from "./scene";

export const COUNT = "api.tally.example/v1/round/seen/up";
export const READ = "api.tally.example/v1/round/seen";

/** A run that has just loaded a page. */
export function browse(scene, startMs) {
  const run = scene.run(startMs).get("news.example/story");
  for (const part of ["a.js", "b.css", "c.png", "d.woff2"]) run.get(`static.news.example/${part}`);
  return run;
}

export async function reasonsOf({ store }, destination) {
  return (await scanAll(store, { destinations: [destination] })).map(({ accessReason }) => accessReason);
}

/** The same test for each event store. `openStore` gives an empty one, or nothing for SQLite. */
export function testBackgroundInAnyOrder(numRuns, openStore = () => undefined) {
  test("any order and batching of ingest ends in the same background", async () => {
    const scene = new Scene();
    browse(scene, at(1) - 5500).send("POST", "shop.example/events");
    browse(scene, at(1, 2)).get(COUNT).get("api.tally.example/v1/round/other/up");
    scene.run(at(2)).get(READ);
    browse(scene, at(3)).get(COUNT);
    const shuffles = fc.shuffledSubarray(scene.events, { minLength: scene.events.length });
    await fc.assert(
      fc.asyncProperty(shuffles, fc.integer({ min: 3, max: 12 }), async (events, size) => {
        const inMemory = testWorkspace();
        const workspace = { ...inMemory, store: openStore() ?? inMemory.store };
        for (let start = 0; start < events.length; start += size) {
          await addEvents(workspace, events.slice(start, start + size));
          await analyse(workspace);
        }
        expect(await reasonsOf(workspace, "shop.example")).toEqual([REASONS.writeInPageLoad]);
        expect(await reasonsOf(workspace, "tally.example")).toEqual([
          REASONS.counter,
          REASONS.writeInPageLoad,
          REASONS.plainRead,
          REASONS.counter,
        ]);
      }),
      { seed: 1, numRuns },
    );
  });
}
