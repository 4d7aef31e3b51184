import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { columnsOf, csvField, csvText } from "./csv";
import { encodeTable } from "./encode";

const COLUMNS = columnsOf({ first: (row) => row[0], second: (row) => row[1] });
const SEEDED = { seed: 20_260_601, numRuns: 500 };
const awkwardText = fc.string({ unit: fc.constantFrom(...'ab =+-@;,"\n\r\t\0\u001b\u202e＝é') });

test("follows RFC 4180, and leaves an unknown value empty", () => {
  const rows = [
    ['say "hi"', "a,b"],
    [null, 0],
    ["two\r\nlines", true],
  ];
  expect(csvText(COLUMNS, rows)).toBe('first,second\r\n"say ""hi""","a,b"\r\n,0\r\n"two\nlines",true\r\n');
});

test.each([
  ["=1+1", "'=1+1"],
  ["+1", "'+1"],
  ["-2+3", "'-2+3"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ["  =1+1", "'  =1+1"],
  ["＝1+1", "'＝1+1"],
  ["\t=1+1", "\\u{9}=1+1"],
  ["a;=1+1", "a;'=1+1"],
  ["http://a.example/?x=1&y=-2;z", "http://a.example/?x=1&y=-2;z"],
])("%j is written as %j", (text, field) => {
  expect(csvField(text)).toBe(field);
});

test("a negative number stays a number", () => {
  expect(csvField(-5)).toBe("-5");
});

test("no text makes a formula or a control character, whether commas or semicolons separate", () => {
  fc.assert(
    fc.property(awkwardText, awkwardText, (first, second) => {
      const text = csvText(COLUMNS, [[first, second]]);
      const [, row, ...more] = parse(text);
      expect(more).toEqual([]);
      expect(row).toHaveLength(2);
      for (const cell of row.flatMap((field) => field.split(/[;\n]/)))
        expect(cell).not.toMatch(/^[\s"]*[=+\-@＝]|[\p{Cc}\u202e]/u);
    }),
    SEEDED,
  );
});

test("harmless text comes back unchanged", () => {
  const harmless = fc.string({ unit: fc.constantFrom(...'ab ;,"\né') });
  fc.assert(
    fc.property(harmless, harmless, (first, second) => {
      expect(parse(csvText(COLUMNS, [[first, second]]))[1]).toEqual([first, second]);
    }),
    SEEDED,
  );
});

async function encoded(pages, format) {
  let text = "";
  for await (const chunk of encodeTable({ columns: COLUMNS, pages }, format)) text += chunk;
  return text;
}

test("pages make one CSV or one JSON array, in which text is exact", async () => {
  const pages = [[], [["=a", 1]], [], [["b", null]]];
  expect(await encoded(pages, "csv")).toBe("first,second\r\n'=a,1\r\nb,\r\n");
  expect(JSON.parse(await encoded(pages, "json"))).toEqual([
    { first: "=a", second: 1 },
    { first: "b", second: null },
  ]);
});

test("an empty table is a header or an empty array", async () => {
  expect([await encoded([], "csv"), await encoded([], "json")]).toEqual(["first,second\r\n", "[]\n"]);
});

test("a failure before the first page gives no text at all", async () => {
  const pages = { [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(new Error("store is down")) }) };
  await expect(encodeTable({ columns: COLUMNS, pages }, "csv").next()).rejects.toThrow("store is down");
});

test("every ASCII character is written in a table as it is alone, however often it comes", () => {
  const characters = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
  const rows = [...characters, ...characters].map((character) => [`${character}a`, `a${character}`]);
  expect(csvText(COLUMNS, rows)).toBe(`first,second\r\n${rows.map((row) => `${row.map(csvField)}\r\n`).join("")}`);
  const changed = characters.filter((character) => csvField(`a${character}a`) !== `a${character}a`);
  expect(changed).toEqual([...characters.slice(0, 32), '"', ",", "\x7f"]);
});
