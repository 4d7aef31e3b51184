import { expect, test } from "vitest";
import { MINUTE_MS } from "../time/periods";
import { healthOf } from "./health";

const NOW_MS = Date.UTC(2026, 2, 2, 12);

function worker(id, state, startedMinutesAgo, beatMinutesAgo, error = null) {
  const ago = (minutes) => NOW_MS - minutes * MINUTE_MS;
  return { id, state, paths: ["/var/log/squid"], error, startedMs: ago(startedMinutesAgo), heartbeatMs: ago(beatMinutesAgo) };
}

const health = (...workers) => healthOf(workers, NOW_MS, 2 * MINUTE_MS);

test("a beating worker is well, and so is having none", () => {
  expect(health(worker("a:1", "following", 60, 1))).toMatchObject({ status: "ok", workers: [{ id: "a:1", state: "following" }] });
  expect(health()).toEqual({ status: "ok", problems: [], workers: [] });
});

test("a silent worker has stalled, unless it was stopped", () => {
  expect(health(worker("a:1", "detecting", 60, 3))).toMatchObject({
    status: "stalled",
    problems: ["Worker a:1 has been silent since 2 Mar 2026, 11:57 UTC."],
    workers: [{ state: "stalled" }],
  });
  expect(health(worker("a:1", "stopped", 60, 3)).status).toBe("ok");
});

test("a failure shows at once, with its cause", () => {
  expect(health(worker("a:1", "failed", 60, 0, "The disk is full.")).problems).toEqual([
    "Worker a:1 failed at 2 Mar 2026, 12:00 UTC: The disk is full.",
  ]);
});

test("a successor on the same machine clears a dead worker", () => {
  const { status, workers } = health(
    worker("a:1", "reading", 90, 60),
    worker("a:2", "failed", 50, 1),
    worker("a:3", "following", 1, 0),
  );
  expect([status, workers.map(({ id }) => id)]).toEqual(["ok", ["a:3"]]);
});

test("another machine's worker, or one that ran beside it, does not", () => {
  expect(health(worker("a:1", "reading", 90, 60), worker("b:2", "following", 1, 0)).status).toBe("stalled");
  expect(health(worker("a:1", "reading", 90, 60), worker("a:2", "following", 80, 0)).status).toBe("stalled");
});

test("a worker whose path is gone has stalled, and one that cannot read some file is degraded", () => {
  const problems = [expect.stringContaining("a:1 cannot read")];
  expect(health(worker("a:1", "waiting", 60, 0, "cannot read /logs"))).toMatchObject({ status: "stalled", problems });
  expect(health(worker("a:1", "following", 60, 0, "cannot read /logs/a"))).toMatchObject({ status: "degraded", problems });
});

test("rejected lines are a problem for a day", () => {
  const after = (minutes) =>
    healthOf([], NOW_MS, 0, [
      { path: "a.log", counts: { records: 10, rejected: 4 }, lastRejectedMs: NOW_MS - minutes * MINUTE_MS },
    ]);
  expect(after(60)).toMatchObject({ status: "degraded", problems: ["4 of 10 records in a.log were rejected."] });
  expect(after(25 * 60).status).toBe("ok");
});
