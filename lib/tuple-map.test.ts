import fc from "fast-check";
import { expect, test } from "vitest";
import { TupleMap } from "./tuple-map";

test("keys are the same only where all their values are", () => {
  const key = fc.array(fc.constantFrom(null, "", "0", 0, false), { minLength: 3, maxLength: 3 });
  fc.assert(
    fc.property(fc.array(key, { size: "large" }), (keys) => {
      const map = new TupleMap();
      const reused = [];
      const texts = keys.map((values) => JSON.stringify(values));
      const firsts = keys.map((values, index) => map.getOrAdd(Object.assign(reused, values), () => index));
      expect(firsts).toEqual(texts.map((text) => texts.indexOf(text)));
      expect(map.entries.map((entry) => JSON.stringify(entry.key))).toEqual([...new Set(texts)]);
    }),
    { seed: 1 },
  );
});
