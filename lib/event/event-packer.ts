import { Entries, REMEMBERED, type Slot } from "./entries";
import { destinationOf, type EgressEvent } from "./event";
import { hashAscii } from "./hash";
import {
  type Endpoint,
  EVENTS_PER_TEXT,
  FIELD,
  impliedResource,
  type Outcome,
  type PackedEvents,
  ROW_WIDTH,
  resourceHash,
  type Sender,
} from "./packed-events";

const sameSender = (entry: Sender, event: Sender) => entry.client === event.client && entry.run === event.run;

const sameEndpoint = (entry: Endpoint, event: EgressEvent, origin: string | null) =>
  entry.host === event.host &&
  entry.port === event.port &&
  entry.destIp === event.destIp &&
  entry.origin === origin &&
  entry.domain === event.domain &&
  entry.destination === destinationOf(event);

const sameOutcome = (entry: Outcome, event: Outcome) =>
  entry.status === event.status &&
  entry.accessReason === event.accessReason &&
  entry.decision === event.decision &&
  entry.method === event.method &&
  entry.access === event.access &&
  entry.runEvidence === event.runEvidence &&
  entry.blindSpot === event.blindSpot &&
  entry.internal === event.internal &&
  entry.seenByProxy === event.seenByProxy &&
  entry.layer === event.layer &&
  entry.source === event.source &&
  entry.sourceFile === event.sourceFile;

function outcomeOf(event: Outcome): Outcome {
  const { source, sourceFile, layer, runEvidence, method, access, accessReason, blindSpot, decision, status } = event;
  const { internal, seenByProxy } = event;
  return {
    source,
    sourceFile,
    layer,
    runEvidence,
    method,
    access,
    accessReason,
    blindSpot,
    decision,
    status,
    internal,
    seenByProxy,
  };
}

/** What is an event's own, as opposed to its entries. NaN means null. */
export class PackedRow {
  timeMs = Number.NaN;
  fingerprint = Number.NaN;
  durationMs = Number.NaN;
  sourceLine = 0;
  bytesSent = Number.NaN;
  bytesReceived = Number.NaN;
  /** Of the resource that the host and the path imply. An own resource is hashed when it is packed. */
  impliedHash = Number.NaN;
  path: string | null = null;
  /** Null where the host and the path imply the resource. */
  ownResource: string | null = null;

  setResource(host: string, path: string | null, resource: string | null): void {
    this.path = path;
    this.ownResource = resource === impliedResource(host, path) ? null : (resource ?? "");
    this.impliedHash = this.ownResource === null ? resourceHash(resource) : Number.NaN;
  }
}

const encoder = new TextEncoder();

const pathStartOf = (url: string) => Math.max(0, url.indexOf("/", "https://".length));

/** Gives memory of at least this size for one batch. */
export type Allocator = (bytes: number) => ArrayBufferLike;

/** Packs one batch after another. */
export class EventPacker {
  readonly #senders = new Entries<Sender, Sender>(REMEMBERED.senders, sameSender, ({ run, client }) => ({ run, client }));
  readonly #endpoints = new Entries<Endpoint, EgressEvent>(
    REMEMBERED.endpoints,
    sameEndpoint,
    ({ domain, relayTarget, host, port, destIp }, origin) => ({
      domain,
      destination: destinationOf({ domain, relayTarget }),
      host,
      port,
      destIp,
      origin,
    }),
  );
  readonly #outcomes = new Entries<Outcome, Outcome>(REMEMBERED.outcomes, sameOutcome, outcomeOf);
  readonly #row = new PackedRow();
  #numbers = new Float64Array(64 * ROW_WIDTH);
  #text = new Uint8Array(0);
  #textEnds: number[] = [];
  #pieces: string[] = [];
  #count = 0;
  #rarities: PackedEvents["rarities"] = new Map();

  constructor(private readonly allocate: Allocator = (bytes) => new ArrayBuffer(bytes)) {}

  senderOf(event: Sender): Slot<Sender> {
    return this.#senders.slotOf(event.run ?? event.client, event);
  }

  endpointOf(event: EgressEvent): Slot<Endpoint> {
    const { url } = event;
    return this.#endpoints.slotOf(event.host, event, url === null ? null : url.slice(0, pathStartOf(url)));
  }

  outcomeOf(event: Outcome): Slot<Outcome> {
    return this.#outcomes.slotOf(event.accessReason, event);
  }

  add(event: EgressEvent): void {
    const { url, relayTarget, connection, details } = event;
    if (relayTarget !== null || connection !== null || details !== null) {
      this.#rarities.set(this.#count, { relayTarget, connection, details });
    }
    const endpoint = this.endpointOf(event);
    const row = this.#row;
    row.timeMs = event.timeMs;
    row.fingerprint = event.fingerprint;
    row.durationMs = event.durationMs ?? Number.NaN;
    row.sourceLine = event.sourceLine;
    row.bytesSent = event.bytesSent ?? Number.NaN;
    row.bytesReceived = event.bytesReceived ?? Number.NaN;
    row.setResource(event.host, url === null ? null : url.slice(endpoint.entry.origin?.length), event.resource);
    this.addRow(row, this.senderOf(event), endpoint, this.outcomeOf(event));
  }

  addRow(row: PackedRow, sender: Slot<Sender>, endpoint: Slot<Endpoint>, outcome: Slot<Outcome>): void {
    const { path, ownResource } = row;
    const at = this.#count++ * ROW_WIDTH;
    if (path) this.#pieces.push(path);
    if (ownResource) this.#pieces.push(ownResource);

    if (at === this.#numbers.length) {
      const grown = new Float64Array(at * 2);
      grown.set(this.#numbers);
      this.#numbers = grown;
    }
    const numbers = this.#numbers;
    numbers[at + FIELD.timeMs] = row.timeMs;
    numbers[at + FIELD.fingerprint] = row.fingerprint;
    numbers[at + FIELD.durationMs] = row.durationMs;
    numbers[at + FIELD.sourceLine] = row.sourceLine;
    numbers[at + FIELD.bytesSent] = row.bytesSent;
    numbers[at + FIELD.bytesReceived] = row.bytesReceived;
    numbers[at + FIELD.sender] = this.#senders.indexOf(sender);
    numbers[at + FIELD.endpoint] = this.#endpoints.indexOf(endpoint);
    numbers[at + FIELD.outcome] = this.#outcomes.indexOf(outcome);
    numbers[at + FIELD.resourceHash] = row.impliedHash;
    numbers[at + FIELD.pathLength] = path === null ? Number.NaN : path.length;
    numbers[at + FIELD.resourceLength] = ownResource === null ? Number.NaN : ownResource.length;
    if (this.#count % EVENTS_PER_TEXT === 0) this.#closeText();
  }

  #closeText(): void {
    const joined = this.#pieces.join("");
    this.#pieces = [];
    const start = this.#textEnds.at(-1) ?? 0;
    // A UTF-16 unit takes at most three bytes.
    const room = start + 3 * joined.length;
    if (room > this.#text.length) {
      const grown = new Uint8Array(room + start);
      grown.set(this.#text);
      this.#text = grown;
    }
    const { written } = encoder.encodeInto(joined, this.#text.subarray(start));
    this.#hashOwnResources(joined, written === joined.length ? new DataView(this.#text.buffer, start) : null);
    this.#textEnds.push(start + written);
  }

  /** A resource is put together from parts, and far quicker to read once it stands in the text's bytes. */
  #hashOwnResources(joined: string, ascii: DataView | null): void {
    const numbers = this.#numbers;
    let end = 0;
    for (let at = this.#textEnds.length * EVENTS_PER_TEXT * ROW_WIDTH; at < this.#count * ROW_WIDTH; at += ROW_WIDTH) {
      // NaN becomes 0.
      const start = end + ((numbers[at + FIELD.pathLength] as number) | 0);
      end = start + ((numbers[at + FIELD.resourceLength] as number) | 0);
      if (end > start)
        numbers[at + FIELD.resourceHash] = ascii ? hashAscii(ascii, start, end) : resourceHash(joined.slice(start, end));
    }
  }

  /** Hands over the batch, and starts the next. */
  finish(): PackedEvents {
    this.#closeText();
    const [numberCount, textBytes] = [this.#count * ROW_WIDTH, this.#textEnds.at(-1) ?? 0];
    const memory = this.allocate(numberCount * Float64Array.BYTES_PER_ELEMENT + textBytes);
    const numbers = new Float64Array(memory, 0, numberCount);
    const text = new Uint8Array(memory, numbers.byteLength, textBytes);
    numbers.set(this.#numbers.subarray(0, numberCount));
    text.set(this.#text.subarray(0, textBytes));
    const packed = {
      count: this.#count,
      numbers,
      senders: this.#senders.take(),
      endpoints: this.#endpoints.take(),
      outcomes: this.#outcomes.take(),
      text,
      textEnds: this.#textEnds,
      rarities: this.#rarities,
    };
    this.#count = 0;
    this.#textEnds = [];
    this.#rarities = new Map();
    return packed;
  }
}

export function packEvents(events: Iterable<EgressEvent>): PackedEvents {
  const packer = new EventPacker();
  for (const event of events) packer.add(event);
  return packer.finish();
}
