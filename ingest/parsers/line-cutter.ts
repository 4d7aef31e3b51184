import { firstMarked, unprintables, WINDOW_BYTES, windowBytes } from "./line-window";

/** A cutter leaves longer lines to the parser. */
export const MAX_CUT_LINE_BYTES = 4096;

/** Where a field ends besides at a blank or any other byte that is no printable ASCII, as a word of that byte. */
export const UNTIL = { blank: 0x20202020, slash: 0x2f2f2f2f } as const;

const MAX_FIELDS = 16;

/** The bytes of some of a line's fields, four to a word. */
export class FieldKey {
  readonly words = new Int32Array(WINDOW_BYTES / 4 + MAX_FIELDS);
  length = 0;
  hash = 0;

  clear(): void {
    this.length = 0;
    this.hash = 0;
  }

  /** Adds the field at a position of the line window, and says where it ends. */
  addField(start: number, until: (typeof UNTIL)[keyof typeof UNTIL]): number {
    const { words } = this;
    let { length, hash } = this;
    for (let at = start; ; at += 4) {
      const word = windowBytes.getInt32(at, true);
      const unlike = word ^ until;
      const marks = unprintables(word) | ((unlike - 0x01010101) & ~unlike & 0x80808080);
      if (marks === 0) {
        words[length++] = word;
        hash = Math.imul(hash ^ (hash >>> 15) ^ word, 0x85ebca6b);
        continue;
      }
      // The last word has a NUL in it, which shows where the field ends.
      const bytes = firstMarked(marks);
      const rest = word & ~(-1 << (bytes << 3));
      words[length] = rest;
      this.length = length + 1;
      this.hash = Math.imul(hash ^ (hash >>> 15) ^ rest, 0xc2b2ae35) >> 8;
      return at + bytes;
    }
  }

  /** Tells apart keys whose bytes are the same and mean something else. `variant` is below 256. */
  addVariant(variant: number): void {
    this.words[this.length++] = variant;
    this.hash ^= variant;
  }
}

/**
 * A proxy's line, taken apart by what depends on what. Lines with the same key must give the same value for what that key decides,
 * whatever else they hold.
 */
export class CutLine {
  /** Decides the client and the run. */
  readonly sender = new FieldKey();
  /** Decides the host, the port, the address and the URL's origin. */
  readonly endpoint = new FieldKey();
  /** Decides the method, the status, the decision, and whether the line is an event by itself. */
  readonly result = new FieldKey();
  timeMs = Number.NaN;
  durationMs = Number.NaN;
  bytesSent = Number.NaN;
  bytesReceived = Number.NaN;
  methodStart = 0;
  urlStart = 0;
  /** Equal to `urlEnd` for a tunnel. */
  pathStart = 0;
  urlEnd = 0;
  /** Where the line's text ends, and where the next line starts. */
  end = 0;
  next = 0;
}

/** Cuts the line that starts at a position of the line window, if it is of the format's usual kind. */
export type LineCutter = (start: number, into: CutLine) => boolean;
