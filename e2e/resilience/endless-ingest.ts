import { Readable } from "node:stream";
import { expect } from "@playwright/test";
import type { Egresscope } from "../support/egresscope";
import { inspect } from "../support/sqlite";
import { DAY_MS, START_MS, squidLog } from "../support/squid-log";

const LINES_PER_PIECE = 5000;

export const BULK_BYTES_PER_EVENT = 1000;

export function eventsIn(db: string): number {
  return inspect(db, (sqlite) => sqlite.prepare("SELECT count(*) FROM events").pluck().get() as number);
}

/** Feeds an ingest as fast as it reads, until `finish`, so that a test is sure to act in the middle of it. */
export async function startEndlessIngest(egresscope: Egresscope) {
  let lines = 0;
  let finishing = false;
  function* pieces() {
    while (!finishing) {
      const requests = Array.from({ length: LINES_PER_PIECE }, () => ({
        timeMs: START_MS + DAY_MS + 100 * lines++,
        run: `bulk-${lines % 200}`,
        url: `http://www.bulk-${lines % 50}.example/${lines}`,
        bytesReceived: BULK_BYTES_PER_EVENT,
      }));
      yield squidLog(requests);
    }
  }

  const before = eventsIn(egresscope.db);
  const ingest = egresscope.start(["ingest", "-", "--json"]);
  Readable.from(pieces(), { highWaterMark: 1 }).pipe(ingest.child.stdin);
  await expect.poll(() => eventsIn(egresscope.db)).toBeGreaterThan(before);

  return {
    pid: ingest.child.pid,
    /** Checks that the ingest was still at work, and that it lost nothing. */
    async finish(): Promise<void> {
      expect(ingest.running, ingest.stderr).toBe(true);
      finishing = true;
      const { code, stdout, stderr } = await ingest.ended;
      expect(code, stderr).toBe(0);
      expect(JSON.parse(stdout).files).toMatchObject([{ records: lines, stored: lines }]);
    },
  };
}
