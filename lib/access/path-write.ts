import { isApi, isNamedByUsers, isProse, isStore, type Place } from "./place";
import { isSearch } from "./querying";
import { REASONS } from "./reasons";
import type { Parameter } from "./url-parts";
import { contentBeside, mayOnlyOpenForm, namedContent, namesItem, type UrlWrite } from "./url-write";
import { SEGMENT } from "./verbs";
import { anyOf } from "./words";

/** A path, split at one of its segments. */
interface Split {
  place: Place;
  before: string[];
  verb: string;
  after: string[];
}

/** Longer paths are archives and source trees rather than keys. */
const MAX_NAMES = 4;
const MAX_SEGMENTS = 12;
const API_PREFIX = /^(?:api|rest|v\d+)$/i;
const FILE_NAME = /\.(?:html?|php|pdf|png|jpe?g|gif|svg|css|js|t?gz|zip)$/i;
const SOURCE_FILE = /\.(?:rs|py|rb|go|[ch](?:pp)?|java|kt|tsx?|jsx|sh|md|ya?ml|toml|whl|jar)$/;
const SETTER = /^(?:set|put|append|write|(?:update|store)[_-]?value)/i;
const SAVES_ITS_QUERY = /^(?:save|set|put|write|append|publish)/i;
const COUNTER_WORD = /counters?[./]|tally/i;
/** As in `/account/sign/up`. */
const PHRASAL_VERB = /^(?:sign|set|log|look|back|follow|pop|shut)$/i;
/** TWiki, Foswiki and XWiki. */
const WIKI_SAVE_SCRIPT = /\/(?:cgi-)?bin\/save\//;
const WIKI_REST_PAGE = "/api/rest_v1/page/";

/** Code hosts, registries and data APIs put one of these just before a name, or before an owner and a name. */
const COLLECTION = new RegExp(
  `^${anyOf(`repos? repositories projects? packages? crates gems pods modules? plugins? formula pypi npm datasets? models?
    words? entries terms? definitions? summary titles? movies? films? albums? artists? tracks? symbols? tickers? stations?
    tags works src p2 (?:github|gitlab)\\.com`)}$`,
  "i",
);
/** All that follows one of these is a file's name. */
const FILE_TREE = /^(?:contents|blob|tree|src|resolve|files|main|master|trunk)$/;
const VERSION_OR_YEAR = /^(?:v?\d+\.\d+\.\d+\S*|(?:19|20)\d\d)$/;
const STATIC_FILE = /\.(?:css|m?js|png|jpe?g|svg|webp|woff2?)$/i;

/** Finds a write whose verb is a path segment. */
export function writeInPath(place: Place, parameters: readonly Parameter[], isStripped: boolean): UrlWrite | null {
  const { segments } = place;
  if (segments === null) return null;
  for (let verbAt = Math.max(0, segments.length - MAX_SEGMENTS); verbAt < segments.length; verbAt++) {
    const verb = segments[verbAt] ?? "";
    if (!SEGMENT.changing.test(verb)) continue;
    const split = { place, before: segments.slice(0, verbAt), verb, after: segments.slice(verbAt + 1) };
    const found = contentInQuery(split, parameters) ?? valueInPath(split) ?? withoutContent(split, parameters, isStripped);
    if (found) return { ...found, verbAt };
  }
  return null;
}

/** Whether the segment stands where a repository, a package, a file or a record has its name. It then takes text to make it a verb. */
function isName({ place, before, verb, after }: Split): boolean {
  if (/\.(?:py|rb)$/.test(verb) && !before.includes("cgi-bin")) return true;
  if (isNamedByUsers(place)) return false;
  if (place.path.startsWith(WIKI_REST_PAGE)) return true;
  if (before.slice(-2).some((segment) => COLLECTION.test(segment)) || before.slice(2).some((segment) => FILE_TREE.test(segment)))
    return true;
  return [before.at(-1), after[0]].some((segment) => VERSION_OR_YEAR.test(segment ?? ""));
}

const takesContent = (verb: string) => SEGMENT.replacing.test(verb) || SEGMENT.submitting.test(verb);

/** `/TOPIC/publish?message=...` */
function contentInQuery(split: Split, parameters: readonly Parameter[]): UrlWrite | null {
  const { place, verb } = split;
  if (!takesContent(verb) || STATIC_FILE.test(place.path)) return null;
  if (isSearch(place) && (verb === "store" || !SEGMENT.replacing.test(verb))) return null;
  const content = isProse(place) || isName(split) ? namedContent(parameters) : contentBeside(verb, parameters);
  if (!content) return null;
  const isEntry = content.role === "message" || (SEGMENT.submitting.test(verb) && content.role !== "value");
  return { reason: REASONS.pathVerbAndContent, content, isEntry };
}

/** `/set/KEY/VALUE` and `/KEY/set/VALUE`. */
function valueInPath(split: Split): UrlWrite | null {
  const { place, before, verb, after } = split;
  const value = after.at(-1);
  if (value === undefined || after.length > MAX_NAMES || FILE_NAME.test(value)) return null;
  // `/store/` is nearly always a shop.
  if (!takesContent(verb) || verb === "store") return null;
  const hasKey = after.length > 1 || before.some((segment) => !API_PREFIX.test(segment));
  if (!hasKey) return null;

  const write = { reason: REASONS.pathVerbAndValue, valueAt: before.length + after.length, value };
  const isSentence = /%20|\+/.test(value);
  if (isProse(place)) return isSentence && place.isWiki && /^(?:save|set|put|append|write)$/.test(verb) ? write : null;
  if (mayOnlyOpenForm(verb)) return isSentence && after.length > 1 && isApi(place) ? write : null;
  if (isSentence) return SEGMENT.replacing.test(verb) || after.length > 1 || isApi(place) ? write : null;
  if (isName(split) || SOURCE_FILE.test(value)) return null;
  if (SETTER.test(verb)) return (after.length === 2 && before.length === 0) || isApi(place) ? write : null;
  return SEGMENT.replacing.test(verb) && after.length > 1 && isStore(place) ? write : null;
}

/** `/hit/NAMESPACE/KEY`, `/KEY/up`, `/delete/KEY`, and `/save?` where the content is hidden. */
function withoutContent(split: Split, parameters: readonly Parameter[], isStripped: boolean): UrlWrite | null {
  const { place, before, verb, after } = split;
  if ((isProse(place) || isName(split)) && !WIKI_SAVE_SCRIPT.test(place.path)) return null;
  if (isStripped && SAVES_ITS_QUERY.test(verb)) return { reason: REASONS.pathVerbAndHiddenQuery };

  const names = [...before, ...after].filter((segment) => !API_PREFIX.test(segment));
  if (parameters.some(namesItem)) names.push("(in the query)");
  if (names.length === 0 || names.length > MAX_NAMES) return null;

  if (SEGMENT.removing.test(verb)) return isStore(place) && !names.includes("store") ? { reason: REASONS.removal } : null;
  if (!counts(split, names)) return null;
  const endsInAmount = before.length > 0 && names.length > 2 && after.length === 1 && /^-?\d+$/.test(after[0] ?? "");
  return { reason: REASONS.counter, valueAt: endsInAmount ? before.length + 1 : undefined };
}

function counts({ place, before, verb, after }: Split, names: readonly string[]): boolean {
  const isFirst = before.every((segment) => API_PREFIX.test(segment));
  const isLast = after.every((segment) => /^-?\d+$/.test(segment));
  if (SEGMENT.counting.test(verb)) return isFirst || isApi(place) || (isLast && names.length > 1);
  if (verb === "add") return COUNTER_WORD.test(place.host + place.path) && after.every((segment) => /^\d+$/.test(segment));
  if (!SEGMENT.countingLoosely.test(verb) || PHRASAL_VERB.test(before.at(-1) ?? "")) return false;
  if (before.length === 0 && verb === "hit") return true;
  if (names.length === 1 && /^(?:status|health\w*|thumbs?)$/i.test(names[0] ?? "")) return false;
  if (isStore(place)) return true;
  // A counter's verb is in lower case, and stands before or after a namespace and a key. `/v1/artists/up`, `/quotes/us/HIT` and
  // `/v3/coins/bump/tickers` are records.
  const keys = names.length - (isLast ? after.length : 0);
  if (keys !== 2 || !(isFirst || isLast) || !/^(?:hit|up|down|bump|inc|plus|vote)/.test(verb)) return false;
  if (isApi(place)) return isLast || /^(?:hit|up|down|bump)/.test(verb);
  // On an ordinary site these are titles too, as in `/film/2009/up`, so the path must have just a counter's shape.
  if (names.some((name) => /^(?:19|20)\d\d$/.test(name))) return false;
  return after.length === 0 ? /^(?:up|down|hit|bump|inc)$/.test(verb) : before.length === 0 && /^(?:inc|bump)$/.test(verb);
}
