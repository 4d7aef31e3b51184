import fc from "fast-check";
import { expect, test } from "vitest";
import { packEvents } from "./event-packer";
import { EVENTS_PER_TEXT, FIELD, ROW_WIDTH, resourceHash, unpackEvents } from "./packed-events";
import { anEvent } from "./testing/events";

const ascii = fc.string({ minLength: 1, maxLength: 20 });
const anyText = fc.oneof(ascii, fc.string({ unit: "binary", minLength: 1, maxLength: 20 }), fc.constant("\uFEFFmarked"));
const eventWith = (text) =>
  fc
    .record({ path: fc.option(text), resource: fc.option(text) })
    .map(({ path, resource }) => anEvent({ host: "a.example", url: path && `https://a.example/${path}`, resource }));

test.each([
  ["ASCII", ascii],
  ["any script", anyText],
])("paths and resources in %s come out as they went in, and each resource has its hash", (_, text) => {
  const batch = fc.array(eventWith(text), { maxLength: 2 * EVENTS_PER_TEXT + 2, size: "max" });
  fc.assert(
    fc.property(batch, (events) => {
      const packed = packEvents(events);
      expect([...unpackEvents(packed)]).toEqual(events);
      const hashes = events.map((_, index) => packed.numbers[index * ROW_WIDTH + FIELD.resourceHash]);
      expect(hashes).toEqual(events.map(({ resource }) => resourceHash(resource)));
    }),
    { seed: 7, numRuns: 15 },
  );
});

test("half a surrogate pair does not shift the texts behind it", () => {
  const events = ["\uD83D", "after"].map((path) => anEvent({ url: `https://a.example/${path}` }));
  expect([...unpackEvents(packEvents(events))].map(({ url }) => url)).toEqual([
    "https://a.example/\uFFFD",
    "https://a.example/after",
  ]);
});
