import { expect, test } from "vitest";
import { normaliseFilter } from "./normalise";

// That the same events are selected is tested on the stores, against the reference model.

test("a single member is merged into the filter", () => {
  const member = { fromMs: 5, toMs: 30, destinations: ["a", "b"], written: true };
  expect(normaliseFilter({ toMs: 20, destinations: ["b", "c"], anyOf: [member] })).toEqual({
    fromMs: 5,
    toMs: 20,
    destinations: ["b"],
    written: true,
  });
});

test("members that cannot match drop out, and no member matches nothing", () => {
  const anyOf = [{ toMs: 10, hosts: ["early"] }, { actors: [] }, { actors: ["run"] }];
  expect(normaliseFilter({ fromMs: 10, anyOf })).toEqual({ fromMs: 10, actors: ["run"] });
  expect(normaliseFilter({ anyOf: [] })).toEqual({ destinations: [] });
});

test("the filter is narrowed to what its members have in common, and they keep the rest", () => {
  const anyOf = [
    { fromMs: 10, destinations: ["a"], written: true, resources: ["a/1"] },
    { fromMs: 20, destinations: ["a", "b"], written: true },
  ];
  expect(normaliseFilter({ anyOf })).toEqual({
    fromMs: 10,
    destinations: ["a", "b"],
    written: true,
    anyOf: [{ destinations: ["a"], resources: ["a/1"] }, { fromMs: 20 }],
  });
});

test("two lists of domains are not intersected, since the hop may meet one and the destination the other", () => {
  const filter = { domains: ["relay"], anyOf: [{ domains: ["wiki"] }] };
  expect(normaliseFilter(filter)).toEqual(filter);
});
