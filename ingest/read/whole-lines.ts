import { MAX_RECORD_BYTES } from "../decode/limits";

/** A live source has nothing more for now. */
export const PAUSE = null;
export type Chunks = AsyncIterable<Buffer | typeof PAUSE>;

export const NEWLINE = 0x0a;
/** Starts what is left of a line that was too long to keep. */
export const OVERLONG_MARK = "\x1f";

const KEPT_BYTES = 200;
const NOTHING = Buffer.alloc(0);

/** Regroups bytes so that every chunk ends with a newline, except perhaps the last. No line takes unbounded memory. */
export async function* wholeLines(chunks: Chunks): Chunks {
  let unfinished: Buffer = NOTHING;
  let isOverlong = false;
  const extend = (more: Buffer) => {
    if (isOverlong) return;
    // A file that was truncated under a writer which does not append starts with a hole.
    const text = unfinished.length === 0 && more[0] === 0 ? withoutLeadingNuls(more) : more;
    unfinished = Buffer.concat([unfinished, text]);
    isOverlong = unfinished.length > MAX_RECORD_BYTES;
    if (isOverlong) unfinished = Buffer.concat([Buffer.from(OVERLONG_MARK), unfinished.subarray(0, KEPT_BYTES)]);
  };

  for await (const chunk of chunks) {
    if (chunk === PAUSE) {
      yield PAUSE;
      continue;
    }
    for (let at = 0; at < chunk.length; at += MAX_RECORD_BYTES) {
      const piece = chunk.subarray(at, at + MAX_RECORD_BYTES);
      const firstEnd = piece.indexOf(NEWLINE);
      extend(firstEnd < 0 ? piece : piece.subarray(0, firstEnd));
      if (firstEnd < 0) continue;
      const lastEnd = piece.lastIndexOf(NEWLINE) + 1;
      yield Buffer.concat([unfinished, piece.subarray(firstEnd, firstEnd + 1)]);
      if (lastEnd > firstEnd + 1) yield piece.subarray(firstEnd + 1, lastEnd);
      unfinished = NOTHING;
      isOverlong = false;
      extend(piece.subarray(lastEnd));
    }
  }
  if (unfinished.length > 0) yield unfinished;
}

function withoutLeadingNuls(bytes: Buffer): Buffer {
  const start = bytes.findIndex((byte) => byte !== 0);
  return start < 0 ? NOTHING : bytes.subarray(start);
}

/** Each line is decoded by itself, so that a string which is kept holds on to one line and not to a whole chunk. */
export function eachLine(pieces: readonly Buffer[], visit: (line: string) => void): void {
  for (const bytes of pieces) {
    for (let start = 0; start < bytes.length; ) {
      const found = bytes.indexOf(NEWLINE, start);
      const end = found < 0 ? bytes.length : found;
      visit(bytes.toString("utf8", start, end > start && bytes[end - 1] === 0x0d ? end - 1 : end));
      start = end + 1;
    }
  }
}
