import fc from "fast-check";
import { expect, test } from "vitest";
import { commonResources, coveredBy } from "./suppression";

test("a preview on the common path agrees with the suppression on every resource", () => {
  const path = fc.array(fc.constantFrom(..."ab/?&=-"), { maxLength: 4 }).map((letters) => `/${letters.join("")}`);
  fc.assert(
    fc.property(path, fc.array(path, { maxLength: 3 }), (parent, paths) => {
      const isCovered = (resources) =>
        coveredBy({ kinds: ["write"], path: parent, eval: null, channels: {} })({
          kind: "write",
          resources,
          evals: [],
          evidence: [],
        });
      const resources = paths.map((rest) => `wiki.example${rest}`);
      expect(isCovered(commonResources(resources))).toBe(isCovered(resources));
    }),
    { seed: 4, numRuns: 20_000 },
  );
});
