import type { EgressEvent } from "./event";
import { hash53 } from "./hash";

/** The parts of an event that repeat from line to line, and are therefore kept once. */
export type Sender = Pick<EgressEvent, "run" | "client">;
export type Endpoint = Pick<EgressEvent, "domain" | "host" | "port" | "destIp"> & { destination: string; origin: string | null };
export type Outcome = Pick<
  EgressEvent,
  | "source"
  | "sourceFile"
  | "layer"
  | "runEvidence"
  | "method"
  | "access"
  | "accessReason"
  | "blindSpot"
  | "decision"
  | "status"
  | "internal"
  | "seenByProxy"
>;
export type Rarities = Pick<EgressEvent, "relayTarget" | "connection" | "details">;

/** Where each of an event's numbers stands in its row of `numbers`. NaN means null. */
export const FIELD = {
  timeMs: 0,
  fingerprint: 1,
  durationMs: 2,
  sourceLine: 3,
  bytesSent: 4,
  bytesReceived: 5,
  sender: 6,
  endpoint: 7,
  outcome: 8,
  resourceHash: 9,
  /** The URL without its origin. */
  pathLength: 10,
  /** NaN where `impliedResource` gives the resource, and 0 where there is none although that would give one. */
  resourceLength: 11,
} as const;
export const ROW_WIDTH = 12;
export const EVENTS_PER_TEXT = 256;

/** Events in a form that crosses threads cheaply and spares a store most of its dictionary lookups. */
export interface PackedEvents {
  count: number;
  numbers: Float64Array;
  senders: Sender[];
  endpoints: Endpoint[];
  outcomes: Outcome[];
  /** The events' paths and resources, end to end in UTF-8. As strings they would live long enough to keep the collector busy. */
  text: Uint8Array;
  /** Where in `text` each run of `EVENTS_PER_TEXT` events ends. */
  textEnds: number[];
  rarities: Map<number, Rarities>;
}

export function impliedResource(host: string, path: string | null): string | null {
  return path === null ? null : (host.startsWith("www.") ? host.slice(4) : host) + path;
}

export function resourceFrom(stored: string | null, host: string, path: string | null): string | null {
  return stored === null ? impliedResource(host, path) : stored || null;
}

export function nullIfNaN(value: number | undefined): number | null {
  return value === undefined || Number.isNaN(value) ? null : value;
}

export function resourceHash(resource: string | null): number {
  return resource === null ? Number.NaN : hash53(resource);
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Gives each event's path and then its resource, and must be asked for them in order. */
export function textReader({ numbers, text, textEnds }: PackedEvents): (index: number, field: number) => string | null {
  let decoded = "";
  let at = 0;
  return (index, field) => {
    if (field === FIELD.pathLength && index % EVENTS_PER_TEXT === 0) {
      const part = index / EVENTS_PER_TEXT;
      decoded = decoder.decode(text.subarray(textEnds[part - 1] ?? 0, textEnds[part]));
      at = 0;
    }
    const length = numbers[index * ROW_WIDTH + field] as number;
    if (Number.isNaN(length)) return null;
    at += length;
    return decoded.slice(at - length, at);
  };
}

export function* unpackEvents(packed: PackedEvents): Generator<EgressEvent> {
  const text = textReader(packed);
  for (let index = 0; index < packed.count; index++) {
    const number = (field: number) => packed.numbers[index * ROW_WIDTH + field] as number;
    const { origin, destination: _, ...endpoint } = packed.endpoints[number(FIELD.endpoint)] as Endpoint;
    const path = text(index, FIELD.pathLength);
    yield {
      timeMs: number(FIELD.timeMs),
      fingerprint: number(FIELD.fingerprint),
      durationMs: nullIfNaN(number(FIELD.durationMs)),
      sourceLine: number(FIELD.sourceLine),
      bytesSent: nullIfNaN(number(FIELD.bytesSent)),
      bytesReceived: nullIfNaN(number(FIELD.bytesReceived)),
      url: path === null ? null : origin + path,
      resource: resourceFrom(text(index, FIELD.resourceLength), endpoint.host, path),
      ...endpoint,
      ...(packed.senders[number(FIELD.sender)] as Sender),
      ...(packed.outcomes[number(FIELD.outcome)] as Outcome),
      ...(packed.rarities.get(index) ?? { relayTarget: null, connection: null, details: null }),
    };
  }
}
