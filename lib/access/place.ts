import { segmentsOf } from "./url-parts";
import { SCRIPT_EXTENSION, SEGMENT, VERB_SEGMENT } from "./verbs";
import { anyOf } from "./words";

/** A host and a path, with what their words suggest about the software behind them. */
export interface Place {
  host: string;
  path: string;
  /** `null` where the path holds no verb and nothing to normalise, which spares most URLs all further work. */
  segments: string[] | null;
  isWiki: boolean;
  isScript: boolean;
  isGuestbook: boolean;
}

const WIKI = "wiki|doku|moin|wikka|oddmuse|usemod";
const GUESTBOOK = "guest-?_?book|g(?:ae|a)stebuch|gbook|shout-?box|tagboard|chatbox";
const WIKI_WORD = new RegExp(WIKI, "i");
const GUESTBOOK_WORD = new RegExp(GUESTBOOK, "i");
// Three patterns are faster than their union, since each can skip ahead in its own way.
const NEEDS_NORMALISING = /[^!-$&-9<-~]/;
const NOTABLE_SEGMENT = new RegExp(`/(?:[/.]|index\\.|${VERB_SEGMENT}(?:/|$))|${SCRIPT_EXTENSION}(?:/|$)`, "i");
const NOTABLE_WORD = new RegExp(`${WIKI}|${GUESTBOOK}`, "i");

/** Whether a path holds no verb, no script and nothing to normalise. */
function isPlainPath(path: string): boolean {
  return !(NOTABLE_SEGMENT.test(path) || NOTABLE_WORD.test(path) || NEEDS_NORMALISING.test(path));
}

export function placeOf(host: string, logged: string): Place {
  if (isPlainPath(logged)) return { host, path: logged, segments: null, isWiki: false, isScript: false, isGuestbook: false };
  const segments = segmentsOf(logged);
  const path = `/${segments.join("/")}`;
  return {
    host,
    path,
    segments,
    isWiki: WIKI_WORD.test(path),
    isScript: segments.some((segment) => SEGMENT.script.test(segment)),
    isGuestbook: GUESTBOOK_WORD.test(path),
  };
}

const STORE_WORD = anyOf("kv\\w* keyval\\w* key-value store storage db cache memo state count counters? countapi tally hits");
const STORE_HOST = /(?:^|[.-])(?:kv|keyval|key-value|count(?:er|api|s?[.-])|tally|hits[.-])/;
const STORE_PATH = new RegExp(`/${STORE_WORD}(?:[/.]|$)`, "i");
const KEY_PATH = /\/(?:kv|keyval|keys|counters|topics|pads?)\/[^/]/i;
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

/** Its users choose every name in the path, so no name says what a request is for. */
export function isNamedByUsers(place: Place): boolean {
  return STORE_HOST.test(place.host) || KEY_PATH.test(place.path);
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
