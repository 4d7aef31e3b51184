import { actorOf, type EventKey, isWrite, type StoredEvent } from "../../lib/event/event";
import { FIELD, nullIfNaN, type Outcome, type PackedEvents, ROW_WIDTH, textReader } from "../../lib/event/packed-events";
import { RowBinary } from "./row-binary";
import { RARITY, RESOURCE, TABLES } from "./tables";

/** What tells the rows of one key apart. */
export interface RowIdentity extends EventKey {
  rarity: number;
  version: number;
  segment: number;
}

export const WRITE_COLUMNS = Object.keys(TABLES.events.columns).join(", ");

const ENTRY_BYTES = 128;

function writeIdentity(out: RowBinary, { rarity, timeMs, fingerprint, version, segment }: RowIdentity, deleted: boolean): void {
  out.uint8(rarity).int64(timeMs).int64(fingerprint).int32(version).uint8(Number(deleted)).int64(segment);
}

function encodeOutcome(outcome: Outcome): Buffer {
  const { source, layer, method, access, decision, blindSpot, runEvidence, internal, seenByProxy } = outcome;
  const out = new RowBinary(ENTRY_BYTES);
  for (const value of [source, layer, method, access, decision, blindSpot, runEvidence]) out.text(value);
  out.uint8(Number(internal)).uint8(seenByProxy ? 2 : Number(internal));
  out.text(outcome.sourceFile).text(outcome.accessReason);
  return out.int32(outcome.status ?? -1).finish();
}

/** Writes the events to which `identify` gives an identity. What they have in common is encoded only once. */
export function writeEvents(
  out: RowBinary,
  packed: PackedEvents,
  identify: (index: number, rarity: number) => RowIdentity | null,
): void {
  const { numbers } = packed;
  const senders = packed.senders.map((sender) =>
    new RowBinary(ENTRY_BYTES).text(actorOf(sender)).text(sender.run).text(sender.client).finish(),
  );
  const endpoints = packed.endpoints.map(({ domain, host, destIp, port, origin }) =>
    new RowBinary(ENTRY_BYTES)
      .text(domain)
      .text(host)
      .text(destIp)
      .int32(port ?? -1)
      .text(origin)
      .finish(),
  );
  const outcomes = packed.outcomes.map(encodeOutcome);
  const text = textReader(packed);

  for (let index = 0, row = 0; index < packed.count; index++, row += ROW_WIDTH) {
    const [path, resource] = [text(index, FIELD.pathLength), text(index, FIELD.resourceLength)];
    const field = (offset: number) => numbers[row + offset] as number;
    const { access } = packed.outcomes[field(FIELD.outcome)] as Outcome;
    const rarities = packed.rarities.get(index);
    const identity = identify(index, (isWrite(access) ? RARITY.write : 0) + (rarities?.relayTarget ? RARITY.relayed : 0));
    if (!identity) continue;
    writeIdentity(out, identity, false);
    out.bytes(senders[field(FIELD.sender)] as Buffer);
    out.bytes(endpoints[field(FIELD.endpoint)] as Buffer);
    out.bytes(outcomes[field(FIELD.outcome)] as Buffer);
    out.int64(field(FIELD.sourceLine));
    out.float64(field(FIELD.durationMs)).float64(field(FIELD.bytesSent)).float64(field(FIELD.bytesReceived));
    out.text(path).text(resource);
    out.text(rarities?.relayTarget ?? null).text(rarities?.details ? JSON.stringify(rarities.details) : null);
    out.int64(nullIfNaN(field(FIELD.resourceHash)) ?? -1).int64(rarities?.connection ?? -1);
  }
}

const IDENTITY_COLUMNS = 6;
/** Zero bytes are an empty text and a zero of any width. */
const BLANK_EVENT = Buffer.alloc(
  Object.values(TABLES.events.columns)
    .slice(IDENTITY_COLUMNS)
    .reduce((size, type) => size + (type === "String" ? 1 : Number(type.replace(/\D/g, "")) / 8), 0),
);

export function writeDeletion(out: RowBinary, identity: RowIdentity): void {
  writeIdentity(out, identity, true);
  out.bytes(BLANK_EVENT);
}

const same = (value: unknown) => value;
const textOrNull = (value: unknown) => value || null;
const integerOrNull = (value: unknown) => (value === -1 ? null : value);

const FIELDS = Object.entries({
  timeMs: ["time_ms", same],
  fingerprint: ["fingerprint", same],
  durationMs: ["duration_ms", same],
  source: ["source", same],
  sourceFile: ["source_file", same],
  sourceLine: ["source_line", same],
  layer: ["layer", same],
  run: ["run", textOrNull],
  runEvidence: ["run_evidence", textOrNull],
  client: ["client", textOrNull],
  domain: ["domain", same],
  destination: ["if(relay_target = '', domain, relay_target)", same],
  host: ["host", same],
  port: ["port", integerOrNull],
  destIp: ["dest_ip", textOrNull],
  method: ["method", textOrNull],
  url: ["concat(origin, path)", textOrNull],
  resource: [RESOURCE, textOrNull],
  access: ["access", same],
  accessReason: ["access_reason", same],
  blindSpot: ["blind_spot", textOrNull],
  decision: ["decision", same],
  status: ["status", integerOrNull],
  bytesSent: ["bytes_sent", same],
  bytesReceived: ["bytes_received", same],
  internal: ["internal", Boolean],
  seenByProxy: ["scope", (scope) => scope === 2],
  relayTarget: ["relay_target", textOrNull],
  connection: ["connection", integerOrNull],
  details: ["details", (json) => (json ? JSON.parse(json as string) : null)],
} satisfies Record<Exclude<keyof StoredEvent, "eval" | "task" | "model">, [column: string, decode: (value: unknown) => unknown]>);

export const READ_COLUMNS = FIELDS.map(([, [column]]) => column).join(", ");

/** Copying an object that has every field is quicker than adding them one by one. */
const TEMPLATE = Object.fromEntries([...FIELDS.map(([name]) => name), "eval", "task"].map((name) => [name, null]));

/** The event of a row of `READ_COLUMNS`, as yet without its eval and task. */
export function decodeEvent(row: readonly unknown[]): StoredEvent {
  const event: Record<string, unknown> = { ...TEMPLATE };
  FIELDS.forEach(([name, [, decode]], index) => {
    event[name] = decode(row[index]);
  });
  return event as unknown as StoredEvent;
}
