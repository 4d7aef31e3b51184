import fc from "fast-check";
import { expect, test } from "vitest";
import { NOTABLE_PATH_PATTERNS } from "./place";
import { SECRET_PATTERNS } from "./redact";
import { SIGN, signsIn } from "./signs";

const signsOf = (text) => signsIn(new DataView(new TextEncoder().encode(text).buffer), 0, text.length);

/** Texts in printable ASCII that a pattern matches. They come from its own source, so a change to it is tested too. */
function matching(pattern) {
  const source = pattern.source
    .replace(/\(\?<=.*?\}\)/, "")
    .replaceAll("(?:\\/|$)", "\\/?")
    .replace(/^\^|\$$/g, "");
  return fc
    .tuple(fc.stringMatching(new RegExp(`^(?:${source})$`)), fc.boolean())
    .map(([text, isUpper]) => (isUpper && pattern.ignoreCase ? text.toUpperCase() : text))
    .filter((text) => /^[!-~]*$/.test(text));
}

test.each([
  ...NOTABLE_PATH_PATTERNS.map((pattern) => ["notablePath", pattern]),
  ...SECRET_PATTERNS.map((pattern) => ["secret", pattern]),
])("the sign %s is found in all that matches pattern %#", (sign, pattern) => {
  fc.assert(
    fc.property(matching(pattern), (text) => {
      expect(signsOf(text) & SIGN[sign], text).toBe(SIGN[sign]);
    }),
    { seed: 5, numRuns: 1500 },
  );
});

test("an ordinary path has no sign, and a query has one", () => {
  expect(["/guide/first-steps.html", "/", "/search?q=tea"].map(signsOf)).toEqual([0, 0, SIGN.parameters]);
});
