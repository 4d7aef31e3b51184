import { describe, expect, test } from "vitest";
import { dayOf, periodOfDays } from "../time/periods";
import { changedHref } from "./carried";
import { loggedPeriod } from "./history";
import { exportParams, historyAround, selectionOf } from "./view";

const NOW_MS = Date.parse("2026-06-30T12:00Z");
const TODAY = dayOf(NOW_MS);

function days(first, last, events = 100) {
  return Array.from({ length: last - first + 1 }, (_, index) => ({ day: first + index, revision: 1, events, frozen: false }));
}

describe("the span of the logs", () => {
  const real = days(TODAY - 2, TODAY);

  test("is null without events", () => {
    expect(loggedPeriod(days(TODAY, TODAY, 0), NOW_MS)).toBeNull();
  });

  test("leaves out timestamps that are decades off, either way", () => {
    const [past, future] = [days(0, 0, 1), days(TODAY + 20_000, TODAY + 20_000, 5000)];
    expect(loggedPeriod([...past, ...real, ...future], NOW_MS)).toEqual({
      ...periodOfDays(TODAY - 2, TODAY),
      strayDays: [...past, ...future],
    });
  });

  test("leaves out one recent event beside old logs", () => {
    expect(loggedPeriod([...days(9000, 9009), ...days(TODAY, TODAY, 1)], NOW_MS)).toMatchObject(periodOfDays(9000, 9009));
  });

  test("keeps a real stretch of logs from last year", () => {
    expect(loggedPeriod([...days(TODAY - 400, TODAY - 380), ...real], NOW_MS)).toMatchObject(periodOfDays(TODAY - 400, TODAY));
  });

  test("shows logs from the future where there are no others", () => {
    expect(loggedPeriod(days(TODAY + 500, TODAY + 501), NOW_MS)).toMatchObject(periodOfDays(TODAY + 500, TODAY + 501));
  });
});

describe("a page's selection", () => {
  const history = loggedPeriod(days(TODAY - 200, TODAY - 50), NOW_MS);
  const select = (params) => selectionOf("/runs", params, history);

  test("is the last seven days that have data, against the seven before", () => {
    expect(select({})).toMatchObject({
      range: "7d",
      period: periodOfDays(TODAY - 56, TODAY - 50),
      previous: periodOfDays(TODAY - 63, TODAY - 57),
    });
  });

  test("is not compared with a period that the logs do not cover", () => {
    expect(select({ range: "12w" }).previous).toBeNull();
  });

  test("takes dates before a range, and closes an open end with that of the logs", () => {
    expect(select({ range: "1d", from: "2026-05-01" })).toMatchObject({
      range: null,
      period: { fromMs: Date.parse("2026-05-01"), toMs: history.toMs },
    });
    expect(select({ from: "2030-01-01" }).period).toEqual({ fromMs: Date.parse("2030-01-01"), toMs: Date.parse("2030-01-02") });
  });

  test("gives an export its dates and scope outright", () => {
    expect(exportParams(select({ eval: "maths" }))).toMatchObject({
      from: "2026-05-05",
      to: "2026-05-11",
      eval: ["maths"],
      scope: "egress",
    });
  });

  test("has twelve weeks of history that hold its period", () => {
    expect(historyAround(select({}))).toEqual(periodOfDays(TODAY - 133, TODAY - 50));
    expect(historyAround({ history, period: periodOfDays(TODAY - 190) })).toEqual(periodOfDays(TODAY - 200, TODAY - 190));
  });

  test("starts again at the first page when a filter changes", () => {
    const place = { path: "/runs", params: { page: "3", eval: "maths" } };
    expect(changedHref(place, { access: "write" })).toBe("/runs?eval=maths&access=write");
    expect(changedHref(place, { page: 4 })).toBe("/runs?page=4&eval=maths");
  });
});
