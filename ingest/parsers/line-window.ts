/** Small enough to stay in the processor's cache, and for its text to be collected young. */
export const WINDOW_BYTES = 64 * 1024;
/** A cutter may read this far behind the last line. The first four of those bytes are NULs. */
const SLACK_BYTES = 16;

const buffer = Buffer.alloc(WINDOW_BYTES + SLACK_BYTES);

/**
 * A copy of the bytes of a log that are being cut. Cutting never waits, so a thread needs only one. As a constant it is read nearly
 * twice as fast, because the optimiser knows its address and its length.
 */
export const windowBytes = new DataView(buffer.buffer, buffer.byteOffset, buffer.length);

export const lineWindow = {
  /** A character for each byte. */
  text: "",

  /** Takes the whole lines from a position on, or else the start of one, and says how many bytes that is. */
  load(source: Buffer, start: number): number {
    const copied = source.copy(buffer, 0, start, start + WINDOW_BYTES);
    const length = buffer.lastIndexOf(0x0a, copied - 1) + 1 || copied;
    windowBytes.setInt32(length, 0);
    this.text = buffer.toString("latin1", 0, length);
    return length;
  },

  /** A string that may be kept, whereas a slice of `text` holds on to all of it. */
  copyOf(start: number, end: number): string {
    return buffer.toString("latin1", start, end);
  },
};

/** Of four bytes, marks those that are no printable ASCII by their top bit. Only the first mark can be trusted. */
export function unprintables(word: number): number {
  return ((word - 0x21212121) | word) & 0x80808080;
}

export function firstMarked(marks: number): number {
  return (31 - Math.clz32(marks & -marks)) >> 3;
}

/** Where the printable ASCII from a position on ends. */
export function endOfField(start: number): number {
  for (let at = start; ; at += 8) {
    const first = unprintables(windowBytes.getInt32(at, true));
    if (first !== 0) return at + firstMarked(first);
    const second = unprintables(windowBytes.getInt32(at + 4, true));
    if (second !== 0) return at + 4 + firstMarked(second);
  }
}
