import { UNKNOWN } from "../event/event";

export interface FoundRequest {
  method: string | null;
  /** Null where not even the host is known. Other parts may be `UNKNOWN`. */
  url: string | null;
  body?: string;
}

/** What the readers of tools, commands and scripts report to, and know of the run so far. */
export interface Context {
  /** Git's remotes by name, and as `FOLDER/` the origin of each clone. */
  readonly remotes: Map<string, string>;
  /** Counts work, and throws once there has been too much. */
  step(): void;
  request(method: string | null, address: string, body?: string): void;
  tool(name: string, input: unknown): void;
  shell(script: string, args?: string[]): void;
  command(words: string[]): void;
  setVariable(name: string, value: string): void;
  code(language: "python" | "javascript", source: string): void;
  /** The text that the run wrote to a file. */
  file(path: string): string | undefined;
  writeFile(path: string, text: string): void;
}

export const MAX_TEXT_LENGTH = 64 * 1024;
/** A loop is followed this many times. One more turn, with an unknown value, stands for the rest. */
const MAX_TURNS = 200;

export function limited<Item>(items: readonly Item[]): (Item | string)[] {
  return items.length > MAX_TURNS ? [...items.slice(0, MAX_TURNS), UNKNOWN] : [...items];
}

/** The whole numbers from one to another, both included. */
export function numbersFrom(first: number, last: number, step = 1): string[] {
  if (![first, last, step].every(Number.isInteger) || step === 0) return [UNKNOWN];
  const length = Math.min(MAX_TURNS + 1, Math.max(0, Math.floor((last - first) / step) + 1));
  return limited(Array.from({ length }, (_, index) => String(first + index * step)));
}

/** Percent-encodes text. `UNKNOWN` needs no escape, and so stays recognisable. */
export function encoded(text: string): string {
  return encodeURIComponent(text.replace(/\p{Surrogate}/gu, "\ufffd"));
}

export function withQuery(url: string, query: string): string {
  return query === "" ? url : `${url}${url.includes("?") ? "&" : "?"}${query}`;
}

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\n": "" };

/** Undoes the backslash escapes that shells, Python and JavaScript share. */
export function unescaped(text: string): string {
  return text.replace(/\\(?:x([\da-f]{2})|u([\da-f]{4})|([ntr\n\\'"`$/]))/gi, (whole, byte, unit, letter) =>
    letter
      ? (ESCAPES[letter] ?? (/[a-z]/i.test(letter) ? whole : letter))
      : String.fromCharCode(Number.parseInt(byte ?? unit, 16)),
  );
}
