// Fast 53-bit hashes for identity, not for secrecy. Stored keys depend on them, so they must never change.

export function hash53(text: string, seed = 0): number {
  let low = 0x811c9dc5 ^ seed;
  let high = 0x9e3779b9 ^ text.length;
  for (let index = 0; index < text.length; index += 2) {
    // Past the end, charCodeAt gives NaN, which shifts to zero but leaves the optimised path.
    const pair = text.charCodeAt(index) | (index + 1 < text.length ? text.charCodeAt(index + 1) << 16 : 0);
    low = mixLow(low, pair);
    high = mixHigh(high, pair);
  }
  return finish(low, high);
}

/** Reads four bytes at a time. */
export function hashBytes(view: DataView, start: number, end: number): number {
  let low = 0x811c9dc5 | 0;
  let high = 0x9e3779b9 ^ (end - start);
  let at = start;
  // Going round a loop costs as much as mixing a word.
  for (; at + 8 <= end; at += 8) {
    const first = view.getInt32(at, true);
    const second = view.getInt32(at + 4, true);
    low = mixLow(mixLow(low, first), second);
    high = mixHigh(mixHigh(high, first), second);
  }
  if (at + 4 <= end) {
    low = mixLow(low, view.getInt32(at, true));
    high = mixHigh(high, view.getInt32(at, true));
    at += 4;
  }
  let rest = 0;
  for (let last = end - 1; last >= at; last--) rest = (rest << 8) | view.getUint8(last);
  return finish(mixLow(low, rest), mixHigh(high, rest));
}

function mixLow(state: number, word: number): number {
  const product = Math.imul(state ^ word, 0x85ebca6b);
  return product ^ (product >>> 15);
}

function mixHigh(state: number, word: number): number {
  const product = Math.imul(state + word, 0xc2b2ae35);
  return product ^ (product >>> 13);
}

function finish(lowState: number, highState: number): number {
  const low = Math.imul(lowState ^ (highState >>> 16), 0x27d4eb2f);
  const high = Math.imul(highState ^ (low >>> 16), 0x165667b1);
  return (high >>> 11) * 0x1_0000_0000 + ((low ^ (low >>> 15)) >>> 0);
}
