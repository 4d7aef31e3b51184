// Synthetic transcripts, with only the fields that the readers go by.
import { crc32 } from "node:zlib";
import { zstdFrame } from "../../decode/testing/zstd";
import { START_MS } from "../../testing/logs";

export const at = (second: number) => new Date(START_MS + second * 1000).toISOString();
export const jsonLines = (...objects: object[]) => objects.map((object) => `${JSON.stringify(object)}\n`).join("");
/** As long as a provider's. */
export const callId = (name: string | number) => `toolu_${String(name).padStart(20, "0")}`;

export function claudeCall(sessionId: string, second: number, name: string, input: object, more: object = {}) {
  const content = [{ type: "tool_use", id: callId(second), name, input }];
  return { parentUuid: null, sessionId, type: "assistant", timestamp: at(second), message: { model: "small", content }, ...more };
}

/** Answers the call of that second. */
export function claudeResult(sessionId: string, second: number, content = "ok", is_error = false) {
  const block = { type: "tool_result", tool_use_id: callId(second), content, is_error };
  return { parentUuid: null, sessionId, type: "user", timestamp: at(second + 1), message: { content: [block] } };
}

/** A ZIP archive of JSON members, each in two Zstandard frames. Names may repeat. */
export function evalArchive(members: [name: string, json: unknown][]): Buffer {
  const bodies: Buffer[] = [];
  const directory: Buffer[] = [];
  let offset = 0;
  for (const [name, json] of members) {
    const text = Buffer.from(JSON.stringify(json));
    const data = Buffer.concat([zstdFrame(text.subarray(0, 9)), zstdFrame(text.subarray(9))]);
    const shared = Buffer.alloc(26);
    shared.writeUInt16LE(93, 4);
    shared.writeUInt32LE(crc32(text), 10);
    shared.writeUInt32LE(data.length, 14);
    shared.writeUInt32LE(text.length, 18);
    shared.writeUInt16LE(name.length, 22);
    const place = Buffer.alloc(14);
    place.writeUInt32LE(offset, 10);
    bodies.push(Buffer.concat([Buffer.from("PK\x03\x04"), shared, Buffer.from(name), data]));
    directory.push(Buffer.concat([Buffer.from("PK\x01\x02\0\0"), shared, place, Buffer.from(name)]));
    offset += bodies.at(-1)?.length ?? 0;
  }
  const end = Buffer.alloc(22);
  end.write("PK\x05\x06");
  for (const place of [8, 10]) end.writeUInt16LE(members.length, place);
  end.writeUInt32LE(Buffer.concat(directory).length, 12);
  end.writeUInt32LE(offset, 16);
  return Buffer.concat([...bodies, ...directory, end]);
}
