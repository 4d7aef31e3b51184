const ASCII = 128;
const MARK_BITS = 4;
const MARKS = (1 << MARK_BITS) - 1;
const MAX_STATES = 1 << (16 - MARK_BITS);

/** Searches text for many keywords in one pass, whatever their letter case (Aho and Corasick's automaton). */
export class KeywordSearch {
  /** For each state and character, a step: the next state, and below it the marks of the keywords that end there. */
  readonly #next: Uint16Array;

  /** Keywords are ASCII, and each of up to four lists has a bit of its own as its mark. */
  constructor(lists: readonly (readonly [mark: number, keywords: readonly string[]])[]) {
    const maxStates = lists.flatMap(([, keywords]) => keywords).join("").length + 1;
    const next = new Uint16Array(maxStates * ASCII);
    const marks = new Uint8Array(maxStates);
    let states = 1;
    for (const [mark, keywords] of lists) {
      for (const keyword of keywords) {
        let state = 0;
        for (const character of keyword.toLowerCase()) {
          const edge = state * ASCII + character.charCodeAt(0);
          next[edge] ||= states++;
          state = next[edge] as number;
        }
        (marks[state] as number) |= mark;
      }
    }

    if (states > MAX_STATES) throw new Error("There are too many keywords.");

    // Where a keyword breaks off, a state goes on as its longest ending does, which is nearer the root and so already complete.
    const waiting: [state: number, ending: number][] = [[0, 0]];
    for (const [state, ending] of waiting) {
      (marks[state] as number) |= marks[ending] as number;
      const row = next.subarray(state * ASCII, (state + 1) * ASCII);
      for (let code = 0; code < ASCII; code++) {
        const fallback = state === 0 ? 0 : (next[ending * ASCII + code] as number);
        if (row[code]) waiting.push([row[code] as number, fallback]);
        else row[code] = fallback;
      }
      row.copyWithin("A".charCodeAt(0), "a".charCodeAt(0), "z".charCodeAt(0) + 1);
    }
    this.#next = next.slice(0, states * ASCII).map((state) => (state << MARK_BITS) | (marks[state] as number));
  }

  /** The marks of all keywords in a stretch of ASCII bytes. */
  marksIn(view: DataView, start: number, end: number): number {
    const next = this.#next;
    let step = 0;
    let found = 0;
    let at = start;
    // Going round a loop costs more than a step.
    for (; at + 4 <= end; at += 4) {
      const word = view.getInt32(at, true);
      const first = next[rowOf(step) | (word & 0x7f)] as number;
      const second = next[rowOf(first) | ((word >> 8) & 0x7f)] as number;
      const third = next[rowOf(second) | ((word >> 16) & 0x7f)] as number;
      step = next[rowOf(third) | (word >>> 24)] as number;
      found |= first | second | third | step;
    }
    for (; at < end; at++) {
      step = next[rowOf(step) | view.getUint8(at)] as number;
      found |= step;
    }
    return found & MARKS;
  }
}

function rowOf(step: number): number {
  return (step >> MARK_BITS) << 7;
}
