import { mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { buildSync } from "esbuild";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { anEvent } from "../../../lib/event/testing/events";
import { openDatabase } from "../../database";
import { describeEventStore } from "../../testing/store-contract";
import { temporaryFolder } from "../../testing/temporary-folder";
import { addEvents } from "../../testing/workspace";
import { ThreadedEventStore } from "./threaded-event-store";

const built = mkdtempSync(join(tmpdir(), "egresscope-thread-"));
afterAll(() => rmSync(built, { recursive: true }));
const script = join(built, "question-thread.mjs");
symlinkSync(resolve("node_modules"), join(built, "node_modules"), "junction");
buildSync({
  entryPoints: ["db/sqlite/threads/question-thread.ts"],
  outfile: script,
  bundle: true,
  platform: "node",
  format: "esm",
  packages: "external",
});

function openStore(path = join(temporaryFolder(), "events.db")) {
  const sqlite = openDatabase(path).$client;
  const store = new ThreadedEventStore(sqlite, script);
  onTestFinished(async () => {
    await store.close();
    sqlite.close();
  });
  return store;
}

const countAt = (store, domain) => store.aggregate({ filter: { domains: [domain] }, by: [], measures: ["events"] });

describeEventStore("the SQLite event store on threads", () => openStore(), { questions: 60 });

test("more questions than there are threads each get their own answer, and a wrong one fails alone", async () => {
  const store = openStore();
  const sites = Array.from({ length: 12 }, (_, index) => `site-${index}.example`);
  await addEvents(
    { store },
    sites.flatMap((host, index) => Array.from({ length: index }, () => anEvent({ host }))),
  );
  const wrong = expect(store.aggregate({ filter: {}, by: ["colour"], measures: ["events"] })).rejects.toThrow(/no such column/);
  const answers = await Promise.all(sites.map((domain) => countAt(store, domain)));
  expect(answers).toEqual(sites.map((_, events) => [{ events }]));
  await wrong;
});

test.each([
  ["database", /unable to open database file/],
  ["script", /Cannot find module/],
])("threads that miss their %s fail their questions, and later ones are answered", async (missing, cause) => {
  const path = join(temporaryFolder(), "events.db");
  const moved = missing === "script" ? script : path;
  const store = openStore(path);
  await addEvents({ store }, [anEvent({ host: "wiki.example" })]);
  renameSync(moved, `${moved}.away`);
  const outcomes = await Promise.allSettled(Array.from({ length: 6 }, () => countAt(store, "wiki.example")));
  renameSync(`${moved}.away`, moved);
  expect(outcomes.map(({ reason }) => reason?.message)).toEqual(Array(6).fill(expect.stringMatching(cause)));
  expect(await countAt(store, "wiki.example")).toEqual([{ events: 1 }]);
});
