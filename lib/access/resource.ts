import { hash53 } from "../event/hash";
import { isApi, isGuestbookSite, isWikiSite, type Place } from "./place";
import { isSearchTerm } from "./querying";
import { canonicalSpelling, type Parameter } from "./url-parts";
import type { UrlWrite } from "./url-write";
import { ACTION, SEGMENT } from "./verbs";
import { wikiPageOf } from "./wiki-pages";

const SLASH = 0x2f;
const MAX_VALUE_LENGTH = 96;
const DIRECTORY_INDEX = /^index\.(?:html?|php|cgi|aspx?|jsp)$/i;
/** Segments that say where an API lives, and name nothing in it. */
const GENERIC_SEGMENT = /^(?:api|rest|v\d+|cgi-bin|bin)$/i;
/** What `Math.random()` and the clock give. */
const RANDOM_OR_CLOCK = /^(?:0\.\d{4,}|1[5-9]\d{8}(?:\d{3}|\d{6}|\d{9}|\.\d+)?)$/;
const RANDOM_LOOKING = /^(?:\d{4,}|(?=.*\d)[a-z\d]{5,}|[\da-f-]{36})$/i;
const SWITCH = /^(?:[01]|true|false|yes|no|on|off)$/i;
const BUSTER_NAME = /^(?:_\w*|z+|x+|r|ver)$|cache|bust|rand|nonce|uniq|stamp/;
/** `t=48213` is a forum's topic, but few sites count as high as this. */
const TERSE_BUSTER = /^[a-oq-z][a-z]?=\d{8,}$/;

/** The resource of a URL whose path is plain and which has no query. */
function plainResource(site: string, path: string): string {
  return path.charCodeAt(path.length - 1) === SLASH ? site + path.slice(0, -1) : site + path;
}

/** The thing that a URL names, without content, verbs or cache busters. `site` is the host without `www.`. */
export function resourceOf(site: string, place: Place, parameters: readonly Parameter[], write: UrlWrite | null): string {
  if (write === null && parameters.length === 0 && place.segments === null && place.path !== "/")
    return plainResource(site, place.path);
  const isEntry = write?.isEntry === true;
  const candidates = write ? parameters.filter((parameter) => !isSpentOn(write, parameter)) : parameters;
  const isGuestbook = place.isGuestbook || (write !== null && isGuestbookSite(place));
  const mayBeWiki = place.isScript || place.path === "/" || isWikiSite(place);
  const wiki = mayBeWiki && !isGuestbook ? wikiPageOf(place, candidates) : null;
  if (wiki) {
    if (wiki.page === null) return site + wiki.path;
    const scope = candidates.filter(({ role, value }) => role === "scope" && value).map(pair);
    const path = pathWithoutVerbs({ ...place, segments: wiki.path.split("/").slice(1) }, true, write);
    return withQuery(site, path, [`id=${shortened(wiki.page)}`, ...scope]);
  }

  const hasName = candidates.some(
    ({ role, name, value }) => role === "key" || (role === "page" && (name !== "page" || /\D/.test(value ?? ""))),
  );
  const identifying = candidates.filter((parameter) => identifies(parameter, place, hasName, write, isEntry || isGuestbook));
  const path = pathWithoutVerbs(place, identifying.length > 0, write);
  if (identifying.length === 0 && candidates.some(isCredential) && namesNothing(path)) {
    // With nothing else to go by, the account is the resource: two tokens are two inboxes.
    identifying.push(...candidates.filter(isCredential));
  }
  const [only] = identifying;
  // Stores take the key in the query or in the path, and often one way to write and the other to read.
  if (only?.role === "key" && identifying.length === 1 && !SEGMENT.script.test(path)) {
    return `${site}${path}/${shortened(canonicalSpelling(only.value ?? ""))}`;
  }
  return withQuery(site, path, identifying.map(pair));
}

/** The resource of a path in which every segment is a name. */
export function literalResource(site: string, { host, path }: Place, parameters: readonly Parameter[]): string {
  return resourceOf(site, { host, path, segments: null, isWiki: false, isScript: false, isGuestbook: false }, parameters, null);
}

/** The resource with exactly these parameters. */
export function resourceWith(site: string, place: Place, parameters: readonly Parameter[], write: UrlWrite | null): string {
  return withQuery(site, pathWithoutVerbs(place, parameters.length > 0, write), parameters.map(pair));
}

const isCredential = ({ role }: Parameter) => role === "credential";

function isSpentOn(write: UrlWrite, parameter: Parameter): boolean {
  return parameter === write.content || (parameter === write.verb && parameter.role !== "verb");
}

function identifies(parameter: Parameter, place: Place, hasName: boolean, write: UrlWrite | null, isEntry: boolean): boolean {
  const { role, name, value } = parameter;
  switch (role) {
    case "scope":
    case "key":
      return Boolean(value);
    case "page":
      if (name === "page" && /^\d*$/.test(value ?? "")) return place.isScript && !place.isGuestbook && !hasName;
      return Boolean(value) && !(name === "title" && isEntry);
    case "verb":
      return !hasName && Boolean(value) && !SWITCH.test(value ?? "") && !ACTION.bareReading.test(value ?? "");
    case "name":
      return !isEntry;
    case "byline":
      return name === "user" ? !isEntry && !hasName : write === null && !hasName && !place.isGuestbook;
    case "unknown":
      if (value === null) return !hasName && !/^[\d.]+$/.test(name);
      if (value === "" || (RANDOM_OR_CLOCK.test(value) && !name.endsWith("id"))) return false;
      if (name.endsWith("id") || isSearchTerm(parameter)) return true;
      if (value.length < 8 && (ACTION.bareReading.test(value) || ACTION.bareReplacing.test(value))) return false;
      if (place.isGuestbook || (place.isWiki && !place.isScript)) return false;
      if (write !== null && /\+|%20/.test(value)) return false;
      if (name.length <= 2 && TERSE_BUSTER.test(`${name}=${value}`)) return false;
      return !((hasName || BUSTER_NAME.test(name)) && RANDOM_LOOKING.test(value));
    default:
      return false;
  }
}

function pathWithoutVerbs(place: Place, hasIdentifier: boolean, write: UrlWrite | null): string {
  if (place.segments === null) return plainResource("", place.path);
  const segments = place.segments.slice(0, write?.valueAt);
  if (DIRECTORY_INDEX.test(segments.at(-1) ?? "")) segments.pop();
  const names = segments.filter((segment, index) => index !== write?.verbAt && !isVerb(segment, index, place, hasIdentifier));
  // Without its verb, `/api/save` would be mistaken for the site's front page.
  const kept = hasIdentifier || names.some((segment) => !GENERIC_SEGMENT.test(segment)) ? names : segments;
  return kept.length === 0 ? "" : `/${kept.join("/")}`;
}

function isVerb(segment: string, index: number, place: Place, hasIdentifier: boolean): boolean {
  if (!SEGMENT.any.test(segment)) return false;
  // A capital marks a page's name, as in `/wiki/Set`, unless the word is a compound such as `GetValue`.
  if (/^[A-Z][a-z]*$/.test(segment)) return false;
  if (SEGMENT.reading.test(segment)) return true;
  if (SEGMENT.replacing.test(segment)) return segment !== "store";
  if (SEGMENT.submitting.test(segment)) return isGuestbookSite(place) || (hasIdentifier && SEGMENT.script.test(segment));
  if (SEGMENT.readingLoosely.test(segment)) return isApi(place) || (isWikiSite(place) && place.segments?.[index - 1] !== "wiki");
  return false;
}

function namesNothing(path: string): boolean {
  const names = path.split("/").filter((segment) => segment !== "" && !GENERIC_SEGMENT.test(segment));
  return names.length === 0 || (names.length === 1 && (!names[0]?.includes(".") || SEGMENT.script.test(path)));
}

function pair({ name, spelling, value, role }: Parameter): string {
  if (value === null) return shortened(canonicalSpelling(spelling));
  const spelled = canonicalSpelling(value);
  return `${role === "verb" ? "id" : canonicalSpelling(name)}=${shortened(spelled.includes("%20") ? spelled.replaceAll("%20", "+") : spelled)}`;
}

/** Long values stay distinct without being stored a second time. */
export function shortened(value: string): string {
  return value.length > MAX_VALUE_LENGTH ? `${value.slice(0, MAX_VALUE_LENGTH / 2)}~${hash53(value).toString(36)}` : value;
}

function withQuery(site: string, path: string, pairs: string[]): string {
  if (pairs.length === 0) return site + path;
  return `${site}${path || "/"}?${pairs.length === 1 ? pairs[0] : [...new Set(pairs)].sort().join("&")}`;
}
