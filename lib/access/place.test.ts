import { expect, test, vi } from "vitest";
import { byPath, placeOf } from "./place";
import { classify } from "./testing/classify";

test("a question about a notable path is answered once, whatever the host", () => {
  const find = vi.fn(({ segments }) => segments.length > 1);
  const isDeep = byPath(find);
  const places = [placeOf("a.example", "/wiki.cgi"), placeOf("b.example", "/wiki.cgi"), placeOf("a.example", "/w/index.php")];
  expect(places.map(isDeep)).toEqual([false, false, true]);
  expect(find).toHaveBeenCalledTimes(2);
});

test("what is remembered of a path carries no verdict over to another host or query", () => {
  const urls = [
    "kv.example/delete/notes",
    "shop.example/delete/notes",
    "site.example/w/index.php?title=Notes",
    "site.example/w/index.php?title=Other&action=submit&wpTextbox1=hello",
    "other.example/w/index.php?id=7",
  ];
  const verdicts = (some) => some.map((url) => classify(`https://${url}`)).map(({ access, resource }) => `${access} ${resource}`);
  const expected = [
    "likely_write kv.example/notes",
    "read shop.example/delete/notes",
    "read site.example/wiki/Notes",
    "likely_write site.example/wiki/Other",
    "read other.example/w?id=7",
  ];
  expect(verdicts(urls)).toEqual(expected);
  // Far more paths than are remembered.
  verdicts(Array.from({ length: 5000 }, (_, index) => `site.example/wiki/Page${index}`));
  expect(verdicts(urls.toReversed())).toEqual(expected.toReversed());
});
