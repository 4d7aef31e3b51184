import { type Role, roleOf } from "./parameter-roles";
import { anyOf } from "./words";

export interface Parameter {
  /** Decoded and in lower case. */
  name: string;
  /** As the URL spells it. */
  spelling: string;
  /** Still encoded; `null` where there is no equals sign. */
  value: string | null;
  role: Role;
}

export interface UrlParts {
  /** Empty, or starting with a slash. */
  path: string;
  /** `null` without a question mark, and empty where a proxy stripped it. */
  query: string | null;
}

/** Splits by hand, because `new URL` is ten times slower and refuses URLs that servers accept. */
export function splitUrl(url: string): UrlParts {
  const fragmentAt = url.indexOf("#");
  const end = fragmentAt < 0 ? url.length : fragmentAt;
  const mark = url.indexOf("?");
  const pathEnd = mark < 0 || mark > end ? end : mark;
  const pathAt = url.startsWith("/") ? 0 : url.indexOf("/", url.indexOf("//") + 2);
  return {
    path: pathAt < 0 || pathAt > pathEnd ? "" : url.slice(pathAt, pathEnd),
    query: pathEnd === end ? null : url.slice(mark + 1, end),
  };
}

/** The host as written, without credentials or port. */
export function hostOfUrl(url: string): string {
  return /^[a-z][a-z\d+.-]*:\/\/(?:[^/?#]*@)?(\[[^\]/]*\]|%5b[^/]*%5d|[^/?#:]*)/i.exec(url)?.[1] ?? "";
}

// Perl's CGI module, and so many old wikis, also separate parameters with semicolons.
const OTHER_SEPARATOR = /&amp;|;(?=[\w-]+=)/g;

const EQUALS = 0x3d;
const MAX_KNOWN_NAMES = 5000;
/** V8 copies a slice this short. A longer one would keep the text that it was cut from alive. */
const MAX_KNOWN_NAME_LENGTH = 12;
const knownNames = new Map<string, Pick<Parameter, "name" | "role">>();

function learnName(spelling: string): Pick<Parameter, "name" | "role"> {
  const name = decode(spelling).toLowerCase();
  const known = { name, role: roleOf(name) };
  if (knownNames.size >= MAX_KNOWN_NAMES) knownNames.clear();
  if (spelling.length <= MAX_KNOWN_NAME_LENGTH) knownNames.set(spelling, known);
  return known;
}

const ESCAPED_AND = "%(?:25)*26(?:amp(?:;|%3B))?";
const EQUALS_SIGN = "(?:=|%(?:25)*3D)";
/** A word with the rest of the query escaped behind it, where either names a page or an action: `action=browse%26id=Page`. */
const ESCAPED_REST = new RegExp(
  `(?<=^|&)${anyOf(`(?:(?:action|id|title|keywords)${EQUALS_SIGN})?[\\w./:-]+${ESCAPED_AND}[\\w-]+${EQUALS_SIGN}
    \\w+=[\\d.]+${ESCAPED_AND}(?:action|id)${EQUALS_SIGN} (?:action|id)%3D`)}[^&]*`,
  "gi",
);
const [EVERY_AND, EVERY_EQUALS] = [new RegExp(ESCAPED_AND, "gi"), new RegExp(EQUALS_SIGN, "gi")];

/** Agents that build a URL by hand, or pass it through a relay, often escape its separators once too often. */
function withPlainSeparators(query: string): string {
  const unescaped = query.includes("%")
    ? query.replace(ESCAPED_REST, (rest) => rest.replace(EVERY_AND, "&").replace(EVERY_EQUALS, "=")).replace(/&amp%3B/gi, "&")
    : query;
  return unescaped.includes(";") ? unescaped.replace(OTHER_SEPARATOR, "&") : unescaped;
}

export function parseQuery(logged: string): Parameter[] {
  const query = withPlainSeparators(logged);
  const parameters: Parameter[] = [];
  for (let start = 0, end = 0; start < query.length; start = end + 1) {
    end = query.indexOf("&", start);
    if (end < 0) end = query.length;
    if (end === start) continue;
    let nameEnd = start;
    while (nameEnd < end && query.charCodeAt(nameEnd) !== EQUALS) nameEnd++;
    const spelling = query.slice(start, nameEnd);
    const { name, role } = knownNames.get(spelling) ?? learnName(spelling);
    parameters.push({ name, spelling, value: nameEnd === end ? null : query.slice(nameEnd + 1, end), role });
  }
  return parameters;
}

/** Undoes one layer of percent-encoding, and tolerates escapes that are broken or not UTF-8. */
export function decode(text: string): string {
  if (!text.includes("%")) return text;
  try {
    return decodeURIComponent(text);
  } catch {
    return text.replace(/%[0-7][\da-f]/gi, decodeURIComponent);
  }
}

const HAS_OTHER_SPELLINGS = /[^!-$&-~]/;
const ESCAPE_OR_UNPRINTABLE = /%[\da-f]{2}|[^!-~]+/gi;
const NEEDS_NO_ESCAPE = /[\w!$'()*,./:=@[\]~-]/;

/** One spelling for all encodings of the same text. It is printable ASCII, whatever the log held. */
export function canonicalSpelling(text: string): string {
  if (!HAS_OTHER_SPELLINGS.test(text)) return text;
  return text.replace(ESCAPE_OR_UNPRINTABLE, (found) => {
    if (!found.startsWith("%")) return encodeURIComponent(found.replace(/\p{Surrogate}/gu, "\ufffd"));
    const character = String.fromCharCode(Number.parseInt(found.slice(1), 16));
    return NEEDS_NO_ESCAPE.test(character) ? character : found.toUpperCase();
  });
}

/** The segments that a server would see: without empty ones, `.`, `..` or `;jsessionid=`. */
export function segmentsOf(path: string): string[] {
  const segments: string[] = [];
  for (const raw of path.split("/")) {
    const segment = canonicalSpelling(raw.includes(";") ? raw.replace(/;\w+=.*/, "") : raw);
    if (segment === "..") segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return segments;
}
