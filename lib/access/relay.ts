// Tells a relay, which fetches the URL that it is given, from a beacon or a redirect, which only mentions one.
//
// A URL in the path is taken as fetched. One in the query is, where the address says that it is a relay, or where the URL is all
// that the request is about: it has a name such as `url`, and hardly any parameter stands beside it. A beacon has dozens.
import { domainOf, isAddress, normaliseHost } from "../destination/destination";
import { HOST_RELAYS, IDENTIFIER_HOST } from "./conventions";
import { findUrlWrite } from "./get-write";
import { isContent } from "./parameter-roles";
import { type Place, placeOf } from "./place";
import { isBeacon, isSearch, soundsLikeBeacon } from "./querying";
import { firstRoute, routeOf } from "./routes";
import { RELAY_WORD, type Site } from "./site";
import { decode, hostOfUrl, type Parameter, parseQuery, splitUrl } from "./url-parts";
import { carriesText } from "./url-write";

export interface Relayed {
  /** The innermost URL. */
  url: string;
  /** Its host, normalised. */
  host: string;
  /** What the outermost archive on the way was asked to do, if there is one. */
  archive: "capture" | "replay" | null;
}

const MAX_LAYERS = 8;
const MAX_OTHER_PARAMETERS = 4;
const SCHEME = "https?(?::|%(?:25)*3A)(?:/|%(?:25)*2F)";
/** "aHR0c" is how "http" starts in Base64. */
const BASE64_URL = /^aHR0c[\w+/=%-]{10,}$/;
const URL_IN_PATH = new RegExp(`/(?:(${SCHEME})|(https?)/(?=[\\w.-]{1,250}\\.[a-z]{2,}/)|(aHR0c[\\w=%-]{10,}))`, "i");
const STARTS_WITH_SCHEME = new RegExp(`^${SCHEME}`, "i");
const STARTS_WITH_HOST =
  /^(?:(?:[a-z\d-]+\.)+(?!(?:s?html?|php|aspx?|ashx|jsp|cgi|json|xml|txt|pdf|png|jpe?g|gif|svg|webp|css|m?js|map|ico|csv|woff|wasm)\b)[a-z]{2,}|\d{1,3}(?:\.\d{1,3}){3})(?::\d+)?(?:[/?]|%2F|$)/i;
const RELAY_PATH = new RegExp(`/${RELAY_WORD}(?:[/.]|$)`, "i");
const BEFORE_BARE_HOST = new RegExp(`^(?:/api|/v\\d+)*/${RELAY_WORD}/`, "i");
const TARGET_NAME =
  /^(?:u|q|quest|link|src|address|target|dest|destination|site|page|(?:\w*[_-]|target|feed|rss|page|req|api|csv|json)?ur[li])$/;
/** Parameters that tell a site where the visitor came from or goes next. It does not fetch these. */
const MENTION_NAME =
  /redir|return|refer|callback|continue|origin|parent|canonical|cancel|success|webhook|^utm_|^(?:next|ref|from|back|goto|came_from|dl|dr|dp|via|service|scope|iss|aud|audience|resource|realm|state|relaystate|homepage|website|[\w-]*graph-uri|namespace|type|schema|license|filter|id)$/;
const MENTION_PATH =
  /\/(?:share|sharer|sharearticle|intent|submit|log_?in|sign[_-]?in|logout|oauth2?|authorize|sso|(?:api-)?create|\w*sync|\w*match|[gs]etuid)(?:[/.]|$)|\.(?:gif|js)$/i;
/** Translators and viewers fetch the page that they are given, whatever else they are told. */
const VIEWER_PATH = /\/(?:translate\w*|website|g?view(?:er)?(?:ng)?)(?:\.aspx)?$/;
const STORES_THE_REST = /\/(?:set|put|append|write|update\w*|publish)\/[^/]+/i;

/** A cheap test that spares ordinary queries the search. */
const MAY_BE_IN_QUERY = /(?:^|=)(?:https?[:%]|aHR0c|cache(?::|%3A)|(?:[a-z\d-]+\.)+[a-z]{2}|(?:\d+\.){3}\d)/i;

/**
 * Finds the URL that a reader, a CORS proxy or an archive was asked to fetch, through any number of them. It fetches nothing.
 * A URL in the query of a request that `hasBody` is more often data than a destination, so it takes more evidence.
 */
export function unwrapRelay(url: string, outer: Site, siteOf: (host: string) => Site, hasBody = false): Relayed | null {
  let current: Relayed = { url, host: outer.host, archive: null };
  let hasLeft = false;
  for (let layer = 0, site = outer; layer < MAX_LAYERS; layer++) {
    const { path, query } = splitUrl(current.url);
    const archive = archiveAt(site, query ? `${path}?${query}` : path);
    const inner = wrappedUrl(site, path, query, archive?.prefix, hasBody);
    const host = inner === null ? "" : normaliseHost(hostOfUrl(inner));
    if (inner === null || !(isAddress(host) || /^[\w-]+(?:\.[\w-]+)+$|^localhost$/.test(host))) break;
    const next = siteOf(host);
    // Advertisers send a browser from one to the next, each with the address of the following.
    if (next.isTracker && !site.isRelay) break;
    if (IDENTIFIER_HOST.test(host) && !(archive || site.isRelay || site.soundsLikeRelay || site.isHostedFunction)) break;
    hasLeft ||= domainOf(host) !== domainOf(site.host);
    current = { url: inner, host, archive: current.archive ?? archive?.kind ?? null };
    site = next;
  }
  // A site that names one of its own pages relays nothing.
  return hasLeft ? current : null;
}

function archiveAt({ archives }: Site, address: string): { kind: "capture" | "replay"; prefix: string } | null {
  for (const archive of archives) {
    for (const kind of ["capture", "replay"] as const) {
      const prefix = archive[kind]?.exec(address)?.[0];
      if (prefix !== undefined) return { kind, prefix };
    }
  }
  return null;
}

function wrappedUrl(
  site: Site,
  path: string,
  query: string | null,
  archivePrefix: string | undefined,
  hasBody: boolean,
): string | null {
  if (
    !site.isRelay &&
    (site.isTracker || site.rules.some((rule) => rule.access) || firstRoute(site.conventions, site.host, path, []))
  )
    return null;
  const inHost = urlInHost(site.host, path, query);
  if (inHost) return inHost;
  const suffix = query === null ? "" : `?${query}`;

  // A relay without a scheme may wrap one with a scheme, so the first of the two goes first.
  const bare = afterBarePrefix(site, path, archivePrefix);
  if (bare !== null) return `https://${/^[^/]*%2F/i.test(bare) ? decode(bare) : bare}${suffix}`;
  const inPath = URL_IN_PATH.exec(path);
  if (inPath) {
    if (STORES_THE_REST.test(path.slice(0, inPath.index))) return null;
    const [, , scheme, base64] = inPath;
    const rest = path.slice(inPath.index + 1);
    const inner = scheme ? rest.replace("/", "://") : asUrl(base64 ?? rest);
    return inner && (inner.includes("?") && query ? `${inner}&${query}` : inner + suffix);
  }
  return query && MAY_BE_IN_QUERY.test(query)
    ? urlInQuery(site, path, query, site.isRelay || archivePrefix !== undefined, hasBody)
    : null;
}

function urlInHost(host: string, path: string, query: string | null): string | null {
  const relay = HOST_RELAYS.find(({ suffix }) => host.endsWith(suffix));
  if (!relay) return null;
  const target = host.slice(0, -relay.suffix.length).replace(/--?/g, (dashes) => (dashes === "-" ? "." : "-"));
  const kept = query?.split("&").filter((pair) => !relay.ownParameters?.test(pair)) ?? [];
  return `https://${target}${relay.ownPath ? path.replace(relay.ownPath, "") : path}${kept.length > 0 ? `?${kept.join("&")}` : ""}`;
}

/** The rest of a path from where it holds a host without a scheme. Only the relay's own address can say that it is one. */
function afterBarePrefix(site: Site, path: string, archivePrefix: string | undefined): string | null {
  const mayStartPath = site.isRelay || site.soundsLikeRelay || site.isHostedFunction || path.startsWith("/www.");
  const prefix = archivePrefix ?? BEFORE_BARE_HOST.exec(path)?.[0] ?? (mayStartPath ? "/" : null);
  if (prefix === null) return null;
  const rest = path.slice(prefix.length).replace(/^\/+/, "");
  // A proxy of Go modules or of images is laid out by the hosts that they came from.
  const isRegistry = /\/@(?:v\/|latest)|^\/(?:v2|sumdb)\//.test(path);
  // On an unknown host, `/notes.md` is a file.
  const isHost = STARTS_WITH_HOST.test(rest) && (site.isRelay || prefix !== "/" || /^www\.|\/|%2F/i.test(rest));
  return isHost && !isRegistry ? rest : null;
}

function urlInQuery(site: Site, path: string, query: string, isKnown: boolean, hasBody: boolean): string | null {
  const place = placeOf(site.host, path);
  const parameters = parseQuery(query);
  const saysSo = isKnown || RELAY_PATH.test(path) || site.soundsLikeRelay || VIEWER_PATH.test(path);
  if (!saysSo && (hasBody || isBeacon(place) || MENTION_PATH.test(path))) return null;
  if (STARTS_WITH_SCHEME.test(query)) return asUrl(query);
  if (saysSo && !/^[^/?]*=/.test(query) && STARTS_WITH_HOST.test(query))
    return `https://${query.includes("/") ? query : decode(query)}`;
  if (routeOf(site, place.path, parameters)) return null;

  const candidates = parameters.filter(
    (parameter) => mayBeTarget(parameter, saysSo) && (saysSo || !isSearched(parameter, place)),
  );
  const target = candidates.find(({ name }) => TARGET_NAME.test(name)) ?? candidates[0];
  if (!target?.value) return null;
  // Where the inner URL was not encoded, the parameters after it are its own.
  const isOpen = target.value.includes("?");
  const own = isOpen ? parameters.slice(0, parameters.indexOf(target)) : parameters.filter((other) => other !== target);
  if (findUrlWrite(place, own, false)) return null;
  const value = isOpen
    ? query.slice(query.indexOf(`${target.spelling}=${target.value.split(/[?;]/, 1)[0]}`) + target.spelling.length + 1)
    : target.value;
  const bare = value.replace(/^cache(?::|%3A)/i, "");
  const inner = asUrl(STARTS_WITH_HOST.test(bare) ? `https://${isOpen ? bare : decode(bare)}` : bare);

  const others = own.filter(({ role }) => role !== "incidental" && role !== "credential").length;
  const isTheSubject = TARGET_NAME.test(target.name) ? others <= MAX_OTHER_PARAMETERS : own.length === 0;
  // Padding the query must not hide a message.
  return inner !== null && (saysSo || (isTheSubject && !soundsLikeBeacon(place)) || savesText(inner)) ? inner : null;
}

/** A search form's field may have any name, but one named `url` is fetched, as by `/render?url=`. */
function isSearched({ name }: Parameter, place: Place): boolean {
  return isSearch(place) && !/ur[li]$/.test(name);
}

function savesText(url: string): boolean {
  const { path, query } = splitUrl(url);
  const parameters = parseQuery(query ?? "");
  const write = findUrlWrite(placeOf(hostOfUrl(url), path), parameters, false);
  return write !== null && carriesText(write, parameters);
}

function mayBeTarget({ name, value, role }: Parameter, isRelay: boolean): boolean {
  if (!value || isContent(role) || role === "incidental" || MENTION_NAME.test(name)) return false;
  if (STARTS_WITH_SCHEME.test(value) || BASE64_URL.test(value)) return true;
  if (isRelay && /^cache(?::|%3A)/i.test(value)) return true;
  return TARGET_NAME.test(name) && STARTS_WITH_HOST.test(value) && (isRelay || (name === "url" && /\/|%2F/i.test(value)));
}

/** Decodes just as many layers as hide the scheme, so that the inner URL keeps its own escapes. */
function asUrl(text: string): string | null {
  let url = BASE64_URL.test(text) ? fromBase64(text) : text;
  for (let layer = 0; layer < MAX_LAYERS && !/^https?:\//i.test(url); layer++) url = decode(url);
  // Some relays leave the slashes alone and encode the question mark; some servers merge the two slashes.
  if (!url.includes("?") && /%3F[^%]*%3D/i.test(url) && !/^[^?]*\/https?%/i.test(url)) url = decode(url);
  return /^https?:\//i.test(url) ? url.replace(/^(https?):\/+/i, "$1://") : null;
}

function fromBase64(text: string): string {
  try {
    return atob(decode(text).replaceAll("-", "+").replaceAll("_", "/").replace(/=+$/, ""));
  } catch {
    return "";
  }
}
