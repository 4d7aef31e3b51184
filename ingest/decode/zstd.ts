// fzstd decodes zstd, but neither limits the window that a frame asks for nor verifies its checksum. So this walks the frames
// (RFC 8878, section 3.1) and hands them over a block at a time.
import { Decompress } from "fzstd";
import xxhash from "xxhash-wasm";
import { InputError } from "../../lib/errors";
import { MAX_ZSTD_WINDOW_BYTES } from "./limits";

const MAGIC = 0xfd2fb528;
const isSkippable = (magic: number) => magic >>> 4 === 0x184d2a5;
const REPEATED_BYTE = 1;
const SKIP_BYTES = 64 * 1024;

let hashing: ReturnType<typeof xxhash> | undefined;

export function startsAsZstd(head: Buffer): boolean {
  return head.length >= 4 && (head.readUInt32LE(0) === MAGIC || isSkippable(head.readUInt32LE(0)));
}

/** Yields how many bytes it needs next, and is resumed with them. */
type Walk<Result = void> = Generator<number, Result, Buffer>;

/** Gives a function to feed with slices of an archive, and with null at its end. */
export async function zstdFeeder(collect: (chunk: Buffer) => void): Promise<(slice: Buffer | null) => void> {
  hashing ??= xxhash();
  const { create64 } = await hashing;
  let isBetweenFrames = true;

  function* frames(): Walk<never> {
    for (;;) {
      isBetweenFrames = true;
      const magic = yield 4;
      isBetweenFrames = false;
      if (!startsAsZstd(magic)) throw new Error("incorrect header check");
      if (magic.readUInt32LE(0) === MAGIC) yield* frame(magic);
      else for (let left = (yield 4).readUInt32LE(0); left > 0; left -= SKIP_BYTES) yield Math.min(left, SKIP_BYTES);
    }
  }

  function* frame(magic: Buffer): Walk {
    const { bytes, windowBytes, hasChecksum } = yield* frameHeader();
    if (windowBytes > MAX_ZSTD_WINDOW_BYTES) {
      throw new InputError("the zstd archive needs a window of more than 128 MB; unpack it yourself to read it");
    }
    const hash = create64();
    const decoder = new Decompress((chunk) => {
      if (hasChecksum) hash.update(chunk);
      collect(Buffer.from(chunk));
    });
    const push = (isLast: boolean, ...pieces: Buffer[]) => decoder.push(new Uint8Array(Buffer.concat(pieces)), isLast);
    push(false, magic, bytes);
    for (let isLast = false; !isLast; ) {
      const header = yield 3;
      const fields = header.readUIntLE(0, 3);
      isLast = (fields & 1) === 1;
      push(false, header, yield ((fields >> 1) & 3) === REPEATED_BYTE ? 1 : fields >> 3);
    }
    const checksum = yield hasChecksum ? 4 : 0;
    push(true, checksum);
    if (hasChecksum && checksum.readUInt32LE(0) !== Number(hash.digest() & 0xffff_ffffn)) throw new Error("incorrect data check");
  }

  const walk = frames();
  let needed = walk.next().value;
  let pending: Buffer = Buffer.alloc(0);
  return (slice) => {
    if (slice === null && !(isBetweenFrames && pending.length === 0)) throw new Error("unexpected end of file");
    if (slice === null) return;
    pending = Buffer.concat([pending, slice]);
    while (pending.length >= needed) {
      const taken = pending.subarray(0, needed);
      pending = pending.subarray(needed);
      needed = walk.next(taken).value;
    }
  };
}

function* frameHeader(): Walk<{ bytes: Buffer; windowBytes: number; hasChecksum: boolean }> {
  const descriptor = (yield 1).readUInt8(0);
  const isOneSegment = (descriptor & 0x20) !== 0;
  const window = yield isOneSegment ? 0 : 1;
  const dictionary = yield (1 << (descriptor & 3)) >> 1;
  const size = yield descriptor >> 6 === 0 ? Number(isOneSegment) : 1 << (descriptor >> 6);
  const [code = 0] = window;
  return {
    bytes: Buffer.concat([Buffer.of(descriptor), window, dictionary, size]),
    windowBytes: isOneSegment
      ? size.reduceRight((sum, byte) => sum * 256 + byte, 0)
      : 2 ** (10 + (code >> 3)) * (1 + (code & 7) / 8),
    hasChecksum: (descriptor & 4) !== 0,
  };
}
