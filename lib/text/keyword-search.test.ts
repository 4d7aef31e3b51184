import fc from "fast-check";
import { expect, test } from "vitest";
import { KeywordSearch } from "./keyword-search";

test("it finds what a search for each keyword finds, in any letter case", () => {
  const textOf = (minLength, maxLength) => fc.string({ unit: fc.constantFrom(..."abAB/"), minLength, maxLength });
  const lists = fc.array(fc.array(textOf(1, 5), { maxLength: 4 }), { minLength: 1, maxLength: 4 });
  const property = fc.property(lists, textOf(0, 20), (keywords, text) => {
    const search = new KeywordSearch(keywords.map((list, bit) => [1 << bit, list]));
    const marks = search.marksIn(new DataView(new TextEncoder().encode(`ab${text}ab`).buffer), 2, 2 + text.length);
    const isFound = (list) => list.some((keyword) => text.toLowerCase().includes(keyword.toLowerCase()));
    expect(keywords.map((_, bit) => Boolean(marks & (1 << bit)))).toEqual(keywords.map(isFound));
  });
  fc.assert(property, { seed: 3, numRuns: 1000 });
});
