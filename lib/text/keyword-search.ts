const ASCII = 128;

/** Searches text for many keywords in one pass, whatever their letter case (Aho and Corasick's automaton). */
export class KeywordSearch {
  /** For each state and character, the next state. */
  readonly #next: Uint16Array;
  /** For each state, the marks of the keywords that end there. */
  readonly #marks: Uint8Array;

  /** Keywords are ASCII, and each list has a bit of its own as its mark. */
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
    this.#next = next;
    this.#marks = marks;
  }

  /** The marks of all keywords in a stretch of ASCII bytes. */
  marksIn(view: DataView, start: number, end: number): number {
    const next = this.#next;
    const marks = this.#marks;
    let found = 0;
    for (let at = start, state = 0; at < end; at++) {
      state = next[(state << 7) | view.getUint8(at)] as number;
      found |= marks[state] as number;
    }
    return found;
  }
}
