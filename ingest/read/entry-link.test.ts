import { expect, test } from "vitest";
import { packEvents } from "../../lib/event/event-packer";
import { eventReceiver, eventSender } from "./entry-link";

const batchOf = (senders) => ({ ...packEvents([]), senders });
const sendersNamed = (names) => names.map((run) => ({ run, client: null }));

test("an entry crosses once, and is the same object in every batch that it arrives in", () => {
  const [send, receive] = [eventSender(), eventReceiver()];
  const [a, b, c] = sendersNamed(["a", "b", "c"]);
  const first = receive(structuredClone(send(batchOf([a, b]))));
  const sent = send(batchOf([c, a]));
  const second = receive(structuredClone(sent));
  expect(sent.senders.added).toEqual([c]);
  expect(second.senders).toEqual([c, a]);
  expect(second.senders[1]).toBe(first.senders[0]);
});

test("both ends forget together", () => {
  const [send, receive] = [eventSender(), eventReceiver()];
  const many = sendersNamed(Array.from({ length: 70_000 }, (_, index) => `run-${index}`));
  receive(send(batchOf(many)));
  const sent = send(batchOf([many[500], many[3]]));
  expect(sent.senders.added).toHaveLength(2);
  expect(receive(sent).senders).toEqual([many[500], many[3]]);
});
