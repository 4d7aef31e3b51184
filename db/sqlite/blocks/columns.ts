import { endianness } from "node:os";
import { FOLD_LIST, FOLDS } from "../../../lib/store/measures";

/** The columns of a block, as `traffic_blocks` orders them. Those that most queries need come first, where they are quickest to reach. */
export const COLUMNS = [
  "destination_ids",
  "events",
  "actor_ids",
  "endpoint_ids",
  ...FOLD_LIST.map(({ name }) => FOLDS[name].column),
] as const;

export type Column = (typeof COLUMNS)[number];

/** Small enough that a query about a few destinations can skip most blocks, and that a block's columns stay in the processor's cache. */
export const MAX_BLOCK_ROWS = 4096;

/** Who a block's actors are. */
export const PARTY = { unidentified: 0, client: 1, run: 2 } as const;

const ARRAYS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: Float64Array };
type Width = keyof typeof ARRAYS;

const IS_BIG_ENDIAN = endianness() === "BE";

/** The file holds little-endian numbers, so that it can move between machines. */
function swappedIfBigEndian(blob: Buffer, width: Width): Buffer {
  if (!IS_BIG_ENDIAN || width === 1) return blob;
  // A copy, because a column may be unpacked more than once.
  const copy = Buffer.from(blob);
  return width === 2 ? copy.swap16() : width === 4 ? copy.swap32() : copy.swap64();
}

/** Packs numbers in the narrowest type that holds them all. */
export function packColumn(values: Float64Array): Buffer {
  let [bits, isWhole] = [0, true];
  for (let row = 0; row < values.length; row++) {
    const value = values[row] as number;
    bits |= value;
    if (value >>> 0 !== value) isWhole = false;
  }
  const width = !isWhole ? 8 : bits >>> 16 ? 4 : bits >>> 8 ? 2 : 1;
  return swappedIfBigEndian(Buffer.from(new ARRAYS[width](values).buffer), width);
}

/** Widens a column's `length` numbers into an array of one known type, over which a loop is several times as fast. */
export function unpackColumn(blob: Buffer, length: number, into: Int32Array | Float64Array): void {
  const width = (blob.length / length) as Width;
  const { buffer, byteOffset } = swappedIfBigEndian(blob, width);
  into.set(new ARRAYS[width](buffer as ArrayBuffer, byteOffset, length));
}
