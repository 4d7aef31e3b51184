import { expect, test } from "vitest";
import { EventPacker } from "../../lib/event/event-packer";
import { unpackEvents } from "../../lib/event/packed-events";
import { anEvent } from "../../lib/event/testing/events";
import { BatchMemory } from "./batch-memory";

function lender() {
  const memory = new BatchMemory();
  const packer = new EventPacker(memory.allocate);
  function lend(urls) {
    for (const url of urls) packer.add(anEvent({ url }));
    const batch = packer.finish();
    memory.lend(batch.numbers.buffer);
    return batch;
  }
  return { memory, lend };
}

const urlsOf = (batch) => [...unpackEvents(batch)].map(({ url }) => url);
const pages = (...names) => names.map((name) => `https://wiki.example/${name}`);

test("a batch's memory is used again only after its release, and shows nothing of its past", () => {
  const { memory, lend } = lender();
  const first = lend(pages("a-long-name", "another"));
  const second = lend(pages("é"));
  expect(urlsOf(first)).toEqual(pages("a-long-name", "another"));

  memory.releaseOldest();
  const [third, fourth] = [lend(pages("c")), lend([])];
  expect(third.numbers.buffer).toBe(first.numbers.buffer);
  expect([second, third, fourth].map(urlsOf)).toEqual([pages("é"), pages("c"), []]);
  expect(memory.lent).toBe(3);
});

test("a batch that outgrows the free memory gets more", () => {
  const { memory, lend } = lender();
  const { byteLength } = lend(pages("a")).numbers.buffer;
  memory.releaseOldest();
  const long = pages("b".repeat(byteLength));
  expect(urlsOf(lend(long))[0] === long[0]).toBe(true);
});
