import { segmentsOf } from "./url-parts";
import { ANY_VERB, SCRIPT_EXTENSION, SCRIPT_HINTS, SEGMENT, VERB_SEGMENT } from "./verbs";
import { anyOf, words } from "./words";

/** A path, with what its words suggest about the software behind it. */
export interface Path {
  path: string;
  /** `null` where the path holds no verb and nothing to normalise, which spares most URLs all further work. */
  segments: string[] | null;
  isWiki: boolean;
  isScript: boolean;
  isGuestbook: boolean;
  /** The answers of `byPath` so far, which all places with this path share. */
  answers: unknown[];
}

export interface Place extends Path {
  host: string;
}

const WIKI = "wiki|doku|moin|wikka|oddmuse|usemod";
const GUESTBOOK = "guest-?_?book|g(?:ae|a)stebuch|gbook|shout-?box|tagboard|chatbox";
const WIKI_WORD = new RegExp(WIKI, "i");
const GUESTBOOK_WORD = new RegExp(GUESTBOOK, "i");
// Three patterns are faster than their union, since each can skip ahead in its own way.
const NEEDS_NORMALISING = /[^!-$&-9<-~]/;
const NOTABLE_SEGMENT = new RegExp(`/(?:[/.]|index\\.|aHR0c|https?/|${VERB_SEGMENT}(?:/|$))|${SCRIPT_EXTENSION}(?:/|$)`, "i");
const NOTABLE_WORD = new RegExp(`${WIKI}|${GUESTBOOK}|proxy|cors|relay|reader`, "i");
export const NOTABLE_PATH_PATTERNS = [NOTABLE_SEGMENT, NOTABLE_WORD, NEEDS_NORMALISING];

/** A path in printable ASCII is plain if it has none of these, in any letter case. */
export const NOTABLE_PATH_HINTS = [
  ...words("% : ; // /. /index. /aHR0c /http guest stebuch gbook shout tagboard chatbox proxy cors relay reader"),
  ...WIKI.split("|"),
  ...SCRIPT_HINTS,
  ...words(ANY_VERB).map((verb) => `/${verb}`),
];

/** Whether a path holds no verb, no script, no other URL and nothing to normalise. */
function isPlainPath(path: string): boolean {
  return !(NOTABLE_SEGMENT.test(path) || NOTABLE_WORD.test(path) || NEEDS_NORMALISING.test(path));
}

function plainPath(path: string): Path {
  return { path, segments: null, isWiki: false, isScript: false, isGuestbook: false, answers: [] };
}

function readPath(logged: string): Path {
  if (isPlainPath(logged)) return plainPath(logged);
  const segments = segmentsOf(logged);
  const path = `/${segments.join("/")}`;
  return {
    path,
    segments,
    isWiki: WIKI_WORD.test(path),
    isScript: segments.some((segment) => SEGMENT.script.test(segment)),
    isGuestbook: GUESTBOOK_WORD.test(path),
    answers: [],
  };
}

const MAX_KNOWN_PATHS = 2000;
const MAX_KNOWN_PATH_LENGTH = 64;
/** Hosts and queries vary far more than paths such as `/w/index.php`, which cost the most to read. */
const knownPaths = new Map<string, Path>();

function recallPath(logged: string): Path {
  if (logged.length > MAX_KNOWN_PATH_LENGTH) return readPath(logged);
  return knownPaths.get(logged) ?? learnPath(logged);
}

function learnPath(logged: string): Path {
  if (knownPaths.size >= MAX_KNOWN_PATHS) knownPaths.clear();
  // A slice would keep the text that it was cut from alive.
  const copy = ` ${logged}`.slice(1);
  const known = readPath(copy);
  knownPaths.set(copy, known);
  return known;
}

export function placeOf(host: string, logged: string, isKnownPlain = false): Place {
  const { path, segments, isWiki, isScript, isGuestbook, answers } = isKnownPlain ? plainPath(logged) : recallPath(logged);
  return { host, path, segments, isWiki, isScript, isGuestbook, answers };
}

let questionCount = 0;

/** Answers a question once for a path that keeps coming. */
export function byPath<Answer extends object | string | boolean | null>(find: (path: Path) => Answer): (path: Path) => Answer {
  const question = questionCount++;
  return (path) => {
    if (path.answers[question] === undefined) path.answers[question] = find(path);
    return path.answers[question] as Answer;
  };
}

const STORE_WORD = anyOf("kv\\w* keyval\\w* key-value store storage db cache memo state count counters? countapi tally hits");
const STORE_HOST = /(?:^|[.-])(?:kv|keyval|key-value|count(?:er|api|s?[.-])|tally|hits[.-])/;
const STORE_PATH = new RegExp(`/${STORE_WORD}(?:[/.]|$)`, "i");
const API_HOST = /(?:^|[.-])api[.\d-]|api\./;
const API_PATH = /\/(?:api|rest|v\d+)\//i;
const PROSE_HOST = /^(?:docs?|developers?|learn|help|support|blog|manual|man)\.|readthedocs|dictionary/;
const PROSE_PATH = new RegExp(
  `/${anyOf(`docs? documentation reference manual guides? tutorials? help blogs? news articles? commands library
    dictionary define words? tags? category categories blob tree examples? packages? simple wiki questions`)}/`,
  "i",
);

export function isStore({ host, path }: Place): boolean {
  return STORE_HOST.test(host) || STORE_PATH.test(path);
}

export function isApi(place: Place): boolean {
  return API_HOST.test(place.host) || API_PATH.test(place.path) || isStore(place);
}

/** Documentation, articles and listings, where a verb in the path is only the subject of the page. */
export function isProse({ host, path }: Place): boolean {
  return PROSE_HOST.test(host) || (PROSE_PATH.test(path) && !API_HOST.test(host) && !STORE_HOST.test(host));
}

export function isWikiSite(place: Place): boolean {
  return place.isWiki || WIKI_WORD.test(place.host);
}

export function isGuestbookSite(place: Place): boolean {
  return place.isGuestbook || GUESTBOOK_WORD.test(place.host);
}
