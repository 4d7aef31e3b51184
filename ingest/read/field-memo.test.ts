import { expect, test } from "vitest";
import { FieldKey, UNTIL } from "../parsers/line-cutter";
import { lineWindow } from "../parsers/line-window";
import { FieldMemo } from "./field-memo";

function keyOf(...fields) {
  const key = new FieldKey();
  lineWindow.load(Buffer.from(`${fields.join(" ")} ....`), 0);
  fields.reduce((start) => key.addField(start, UNTIL.blank) + 1, 0);
  return key;
}

test("fields are told apart by where they end", () => {
  const memo = new FieldMemo(1000);
  memo.add(keyOf("abcd", "efgh"), "found");
  const others = [keyOf("abcdefgh"), keyOf("abc", "defgh"), keyOf("abcdefgh", ""), keyOf("abcd", "efgh.")];
  expect([keyOf("abcd", "efgh"), ...others].map((key) => memo.get(key))).toEqual(["found", ...others.map(() => undefined)]);
});

test("keys with the same hash never get each other's values", () => {
  const memo = new FieldMemo(1000);
  const keys = Array.from({ length: 100 }, (_, index) => Object.assign(keyOf(`host-${index}.example`), { hash: 5 }));
  for (const [index, key] of keys.entries()) memo.add(key, index);
  const found = keys.map((key) => memo.get(key));
  expect(found.filter((value, index) => value !== undefined && value !== index)).toEqual([]);
  expect(found.slice(0, 3)).toEqual([0, 1, 2]);
});

test("a full memo forgets, and goes on learning", () => {
  const memo = new FieldMemo(1000);
  const key = keyOf("host");
  const numbered = (number) => Object.assign(key, { hash: number, words: key.words.fill(number, 1, 2) });
  for (let number = 0; number < 2500; number++) memo.add(numbered(number), number);
  expect([memo.get(numbered(1)), memo.get(numbered(2499))]).toEqual([undefined, 2499]);
});
