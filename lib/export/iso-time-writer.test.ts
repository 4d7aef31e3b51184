import fc from "fast-check";
import { expect, test } from "vitest";
import { isoTime } from "../time/periods";
import { isoTimeWriter } from "./iso-time-writer";

test("writes any time as isoTime does, whatever came before it", () => {
  const write = isoTimeWriter();
  const start = fc.integer({ min: -(10 ** 12), max: 3 * 10 ** 14 });
  const steps = fc.array(fc.integer({ min: -70_000, max: 70_000 }));
  fc.assert(
    fc.property(start, steps, (startMs, offsets) => {
      const times = offsets.map((offsetMs) => startMs + offsetMs);
      expect(times.map(write)).toEqual(times.map(isoTime));
    }),
    { seed: 20_260_601, numRuns: 300 },
  );
});
