import { expect, test } from "vitest";
import { hash53, hashBytes } from "../../lib/event/hash";
import { Random } from "../demo/random";
import { Fingerprints } from "./fingerprints";

const fingerprintsOf = (lines) => {
  const fingerprints = new Fingerprints();
  return lines.map((line) => fingerprints.of(line));
};

test("fingerprints stay what stored databases were keyed with", () => {
  expect(fingerprintsOf(["a line", "a line", "é€"])).toMatchInlineSnapshot(`
    [
      6153442364388765,
      6899116269258636,
      990283403078477,
    ]
  `);
});

test("a line's fingerprint does not depend on the lines before it", () => {
  const lines = ["a", "ab", "abc", "abcd", "€".repeat(5000)];
  expect(lines.map((line) => fingerprintsOf(["\uffff".repeat(9000), line])[1])).toEqual(
    lines.map((line) => fingerprintsOf([line])[0]),
  );
});

test("similar lines do not collide, and identical ones are told apart across 8,000 others", () => {
  const lines = Array.from({ length: 100_000 }, (_, index) => (index % 8000 === 0 ? "again" : `1777896000.${index} GET /`));
  expect(new Set(fingerprintsOf(lines)).size).toBe(lines.length);
});

test.each([1, 2, 3])("lines in, or nearly in, order are numbered as a plain search would number them (seed %d)", (seed) => {
  const random = new Random(seed);
  const lines = [];
  while (lines.length < 40_000) {
    const back = random.pick([1, 1, 2, 40, 8191, 8192, 8193]);
    const isRepeat = lines.length >= back && random.chance([0.3, 0.01, 0.0002][seed - 1]);
    lines.push(isRepeat ? lines.at(-back) : `${(1777896000 + lines.length / 1000).toFixed(3)} GET /`);
  }
  const seen = new Map();
  const expected = lines.map((line, index) => {
    const last = seen.get(line);
    const hash = hashBytes(new DataView(new TextEncoder().encode(line).buffer), 0, line.length);
    const earlier = last && index - last.index <= 8192 ? last.earlier + 1 : 0;
    seen.set(line, { index, earlier });
    return earlier === 0 ? hash : hash53(`${hash} again`, earlier);
  });
  expect(fingerprintsOf(lines)).toEqual(expected);
});
