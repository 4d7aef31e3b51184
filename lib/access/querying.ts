import { isNamedByUsers, type Place } from "./place";
import { REASONS } from "./reasons";
import type { Parameter } from "./url-parts";
import { anyOf } from "./words";

/** The path ends in one of these, give or take a version, a file extension or a slash. */
const endsIn = (endpoints: string) => `[/:]${anyOf(endpoints)}(?:/v\\d+)?(?:\\.\\w{2,4})?/?$`;

const BEACON_PATH = endsIn(`collect beacons? track tracking telemetry analytics metrics pixel pageview rum vitals matomo piwik
  __utm gen_204 log_event csp-reports? api/event api/\\d+/envelope api/\\d+/store v1/traces v1/logs 2/httpapi`);
const BEACON_HOST = /(?:^|[.-])(?:analytics|telemetry|metrics|beacons?|pixel|rum|stats|track(?:er|ing)|collector)[.-]/;
const SEARCH_PATH =
  endsIn(`_?m?search(?:es)? \\w+[_-]search search[_-]?(?:results?|form|api) search/\\w+ results?\\.\\w+ _?query query/(?:run|execute)
  queries sparql find lookup suggest(?:ions)? autocomplete typeahead filter _count _mget select translate geocode convert
  calculate validate render interpreter dns-query ocsp e(?:search|fetch|summary|link)`);
const SEARCH_HOST = /^(?:search|query|sparql|ocsp|translate)\.|(?:^|\.)duckduckgo\.com$/;
const SEARCH_TERMS = new Set(["q", "query", "search", "keywords"]);

const QUERYING_PATHS: [source: string, reason: string][] = [
  [
    endsIn(`v1/messages count_tokens completions (?:v\\d+|openai|api)/responses embeddings v\\d+/embed v\\d+/complete rerank moderations tokenize
      (?:stream)?generateContent countTokens (?:batch)?embedContents? (?:stream)?(?:raw)?predict (?:api|v\\d+)/generate v\\d+/chat
      model/[^/]+/(?:invoke|converse)[\\w-]* audio/(?:speech|transcriptions) images/generations`),
    REASONS.modelApi,
  ],
  [endsIn("graphql gql"), REASONS.graphQl],
  [endsIn("security/advisories/bulk security/audits(?:/quick)? security-advisories querybatch"), REASONS.audit],
  [endsIn("oauth2?(?:/v[\\d.]+)?/(?:access_)?token (?:auth|connect|v2)/token log_?in sign[_-]?in"), REASONS.signIn],
  [BEACON_PATH, REASONS.analytics],
  [SEARCH_PATH, REASONS.search],
];

const QUERYING = QUERYING_PATHS.map(([source, reason]) => ({ pattern: new RegExp(source, "i"), reason }));
const BEACON = new RegExp(BEACON_PATH, "i");
const REPORT_PATH = new RegExp(endsIn("events? logs? ping hit impressions? pv"), "i");
const SEARCH = new RegExp(SEARCH_PATH, "i");

/** Why a POST to this place changes nothing that another run could read, or `null` where it may. */
export function queryingReason(place: Place, parameters: readonly Parameter[]): string | null {
  const known = QUERYING.find(({ pattern }) => pattern.test(place.path));
  if (known) return known.reason;
  if (BEACON_HOST.test(place.host)) return REASONS.analytics;
  return SEARCH_HOST.test(place.host) || parameters.some(isSearchTerm) || parameters.some(asksOnly) ? REASONS.search : null;
}

export function asksOnly({ role, value }: Parameter): boolean {
  return role === "action" && /^(?:\w*search|query|parse)$/i.test(value ?? "");
}

export function isSearchTerm({ name }: Parameter): boolean {
  return SEARCH_TERMS.has(name);
}

export function isBeacon(place: Place): boolean {
  return !place.isWiki && BEACON.test(place.path) && !isNamedByUsers(place);
}

/** Weaker than `isBeacon`: enough to doubt that a URL in the query is fetched, but not to excuse a write. */
export function soundsLikeBeacon({ host, path }: Place): boolean {
  return BEACON_HOST.test(host) || REPORT_PATH.test(path);
}

export function isSearch(place: Place): boolean {
  return (SEARCH.test(place.path) && !isNamedByUsers(place)) || SEARCH_HOST.test(place.host);
}
