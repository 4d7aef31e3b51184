/** A cutter leaves longer lines to the parser. */
export const MAX_CUT_LINE_BYTES = 4096;

/** Small enough to stay in the processor's cache, and for its text to be collected young. */
const WINDOW_BYTES = 64 * 1024;

/** A copy of some bytes of a log, in the forms that are quickest to read. Four NULs follow them, so that words can be read to the end. */
export class LineWindow {
  readonly #buffer = Buffer.alloc(WINDOW_BYTES + 4);
  readonly view = new DataView(this.#buffer.buffer, this.#buffer.byteOffset, this.#buffer.length);
  /** A character for each byte. */
  text = "";

  /** Takes the whole lines from a position on, or else the start of one, and says how many bytes that is. */
  load(source: Buffer, start: number): number {
    const copied = source.copy(this.#buffer, 0, start, start + WINDOW_BYTES);
    const length = this.#buffer.lastIndexOf(0x0a, copied - 1) + 1 || copied;
    this.view.setInt32(length, 0);
    this.text = this.#buffer.toString("latin1", 0, length);
    return length;
  }

  /** A string that may be kept, whereas a slice of `text` holds on to all of it. */
  copyOf(start: number, end: number): string {
    return this.#buffer.toString("latin1", start, end);
  }
}

/** The bytes of some of a line's fields, four to a word. */
export class FieldKey {
  readonly words = new Int32Array(MAX_CUT_LINE_BYTES / 4 + 8);
  length = 0;
  hash = 0;

  /** `variant` tells apart keys whose bytes are the same and mean something else. */
  start(variant: number): void {
    this.words[0] = variant;
    this.length = 1;
    this.hash = variant;
  }

  /** The field must hold no NUL. */
  add(view: DataView, start: number, end: number): void {
    const { words } = this;
    let { length, hash } = this;
    let at = start;
    for (; at + 4 <= end; at += 4) {
      const word = view.getInt32(at, true);
      words[length++] = word;
      hash = Math.imul(hash ^ (hash >>> 15) ^ word, 0x85ebca6b);
    }
    // The last word has a NUL in it, which marks where the field ends.
    const rest = view.getInt32(at, true) & ((1 << (8 * (end - at))) - 1);
    words[length++] = rest;
    this.length = length;
    this.hash = Math.imul(hash ^ (hash >>> 15) ^ rest, 0xc2b2ae35) >> 8;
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
  methodEnd = 0;
  urlStart = 0;
  /** Equal to `urlEnd` for a tunnel. */
  pathStart = 0;
  urlEnd = 0;
  /** Where the line's text ends, and where the next line starts. */
  end = 0;
  next = 0;
}

/** Cuts the line that starts at a position, if it is of the format's usual kind. */
export type LineCutter = (window: LineWindow, start: number, into: CutLine) => boolean;
