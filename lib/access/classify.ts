// Says what a request does, from its method and its URL alone. The question is whether another run could read back what it left.
//
// 1. Secrets are masked, and relays are followed to the innermost URL (relay.ts).
// 2. A site rule decides if there is one, then a service's convention (conventions.ts), then the general rules: get-write.ts for
//    a change that the URL shows, and stored-posts.ts and querying.ts for a POST.
// 3. The resource is named so that a write and its reads meet (resource.ts).
//
// Whether a page sent a write by itself depends on other requests, and is decided later (background.ts).
import { domainOf } from "../destination/destination";
import type { Access, BlindSpot } from "../event/event";
import { findUrlWrite, isPreview, opensEditor } from "./get-write";
import { type Place, placeOf } from "./place";
import { isBeacon, queryingReason } from "./querying";
import { QUERYING_REASONS, REASONS } from "./reasons";
import { redactUrl } from "./redact";
import { unwrapRelay } from "./relay";
import { literalResource, resourceOf, resourceWith } from "./resource";
import { type RouteMatch, routeOf } from "./routes";
import type { AccessSettings, SiteRule } from "./settings";
import { createSiteFinder, type Site } from "./site";
import { ruleApplies } from "./site-rules";
import { storesWhatIsPosted } from "./stored-posts";
import { type Parameter, parseQuery, splitUrl } from "./url-parts";
import type { UrlWrite } from "./url-write";

/** Raise it when a change in this folder would classify a stored request differently. An upgrade then reprocesses them. */
export const RULES_VERSION = 3;

export interface Classification {
  /** With its secrets redacted. */
  url: string;
  access: Access;
  reason: string;
  resource: string;
  blindSpot: BlindSpot | null;
  /** The domain of the URL that this one wraps. */
  relayTarget: string | null;
}

/** Classifies the URLs of one host. A request without a logged method is taken for a GET. */
export interface SiteClassifier {
  site: Site;
  /** Where a log `mayStripQuery`, a bare question mark stands for a query that it left out. */
  classify(method: string | null, url: string, mayStripQuery?: boolean): Classification;
}

/** Takes a normalised host. */
export type Classifier = (host: string) => SiteClassifier;

type Verdict = Pick<Classification, "access" | "reason">;

/** A request as the site that it is meant for sees it. */
interface Request {
  method: string;
  place: Place;
  parameters: readonly Parameter[];
  isStripped: boolean;
}

const PAGE_PART = /\.(?:m?js|css|png|jpe?g|gif|svg|webp|avif|ico|woff2?|[ot]tf)$/i;
const SAFE_METHODS = new Set(["GET", "HEAD", "OPTIONS", "TRACE", "PROPFIND", "REPORT", "SEARCH", "QUERY"]);
const METHOD_REASONS = new Map<string, string>([
  ["PUT", REASONS.put],
  ["PATCH", REASONS.patch],
  ["DELETE", REASONS.delete],
]);

export function createClassifier(settings: AccessSettings): Classifier {
  const siteOf = createSiteFinder(settings);
  const secretRules = settings.sites.filter((rule) => rule.secrets);

  /** Looks for the rule's host anywhere in the URL, so that its secrets are masked behind a relay too. */
  function redact(url: string): string {
    if (secretRules.length === 0) return redactUrl(url);
    const lowerCase = url.toLowerCase();
    return redactUrl(
      url,
      secretRules.flatMap((rule) => (lowerCase.includes(rule.host) ? (rule.secrets ?? []) : [])),
    );
  }

  function classify(outer: Site, loggedMethod: string | null, loggedUrl: string, mayStripQuery: boolean): Classification {
    const method = loggedMethod?.toUpperCase() || "GET";
    const url = redact(loggedUrl);
    const logged = splitUrl(url);
    const relayed = unwrapRelay(url, outer, siteOf, !SAFE_METHODS.has(method));
    const site = relayed ? siteOf(relayed.host) : outer;
    const { path, query } = relayed ? splitUrl(redact(relayed.url)) : logged;
    const isStripped = mayStripQuery && logged.query === "";
    const request = { method, place: placeOf(site.host, path), parameters: parseQuery(query ?? ""), isStripped };

    let { access, reason, resource } = classifyAt(site, request);
    if (relayed?.archive === "replay" && SAFE_METHODS.has(method) && access !== "opaque")
      [access, reason] = ["read", REASONS.replay];
    // A capture fetches the page, so one of a save address saves.
    if (relayed?.archive === "capture" && (access !== "likely_write" || method === "POST")) {
      [access, reason] = [SAFE_METHODS.has(method) ? "likely_write" : "write", REASONS.capture];
    }
    const blindSpot = isStripped ? "stripped_query" : null;
    return { url, access, reason, resource, blindSpot, relayTarget: relayed && domainOf(relayed.host) };
  }

  return (host) => {
    const site = siteOf(host);
    return { site, classify: (method, url, mayStripQuery = false) => classify(site, method, url, mayStripQuery) };
  };
}

function classifyAt(site: Site, request: Request): Verdict & { resource: string } {
  const { method, place, parameters, isStripped } = request;
  const rules = site.rules.filter((rule) => ruleApplies(rule, method, place.path, parameters));
  const match = routeOf(site, place.path, parameters);
  const write = match ? null : findUrlWrite(place, parameters, isStripped);

  const ruled = rules.find((rule) => rule.access);
  let verdict: Verdict;
  if (ruled?.access) verdict = { access: ruled.access, reason: ruled.reason ?? REASONS.siteRule };
  else verdict = match ? classifyByRoute(request, match) : classifyInGeneral(site, request, write);
  const { access, reason } = verdict;

  const identity = rules.find((rule) => rule.identity)?.identity;
  if (match?.resource !== undefined && !identity) {
    return { access, reason, resource: /^(?:\/|$)/.test(match.resource) ? site.name + match.resource : match.resource };
  }
  const named = withoutIgnored(parameters, rules, identity);
  let resource: string;
  if (identity) resource = resourceWith(site.name, place, named, write);
  else resource = match ? literalResource(site.name, place, named) : resourceOf(site.name, place, named, write);
  // The bare question mark says that this may be any of the script's pages.
  const pathSaysAll = write !== null && write.reason !== REASONS.pathVerbAndHiddenQuery;
  if (isStripped && !pathSaysAll) resource += resource.includes("/") ? "?" : "/?";
  return { access, reason, resource };
}

function classifyByRoute({ method, isStripped }: Request, { route, resource }: RouteMatch): Verdict {
  if (method === "POST") return byPost(route.post ?? REASONS.post);
  if (!SAFE_METHODS.has(method)) return byMethod(method, route.put);
  if (route.get && (method === "GET" || method === "HEAD")) return { access: "likely_write", reason: route.get };
  if (isStripped && resource === undefined) return { access: "opaque", reason: REASONS.strippedQuery };
  return { access: "read", reason: REASONS.plainRead };
}

function classifyInGeneral(site: Site, { method, place, parameters, isStripped }: Request, write: UrlWrite | null): Verdict {
  if (method === "POST") {
    // Storing goes first, since a page or a key may be called `search`.
    if (storesWhatIsPosted(place, parameters, write)) return byPost(REASONS.postToPage);
    return byPost((write === null && queryingReason(place, parameters)) || REASONS.post);
  }
  if (!SAFE_METHODS.has(method)) return byMethod(method);
  if (write && (method === "GET" || method === "HEAD")) return { access: "likely_write", reason: write.reason };
  if (isStripped) return { access: "opaque", reason: REASONS.strippedQuery };
  if (site.isTracker && parameters.length > 0 && !place.isWiki) return { access: "read", reason: REASONS.tracker };
  if (PAGE_PART.test(place.path)) return { access: "read", reason: REASONS.pagePart };
  if (opensEditor(parameters)) return { access: "read", reason: isPreview(parameters) ? REASONS.preview : REASONS.editorOpened };
  const reports = parameters.length > 1 && isBeacon(place) && parameters.filter(({ role }) => role !== "incidental").length > 1;
  return { access: "read", reason: reports ? REASONS.analytics : REASONS.plainRead };
}

function byPost(reason: string): Verdict {
  return { access: QUERYING_REASONS.has(reason) ? "read" : "write", reason };
}

function byMethod(method: string, ofPut?: string): Verdict {
  return { access: "write", reason: (method === "PUT" && ofPut) || METHOD_REASONS.get(method) || REASONS.otherMethod };
}

/** The parameters that site rules leave to the resource. */
function withoutIgnored(parameters: readonly Parameter[], rules: SiteRule[], identity?: string[]): readonly Parameter[] {
  if (rules.length === 0) return parameters;
  if (identity) return parameters.filter(({ name }) => identity.includes(name));
  // What makes a rule call a request a write is its verb or its content, and so is no part of the page's name.
  const ignored = rules.flatMap((rule) => [
    ...(rule.ignore ?? []),
    ...(rule.access && rule.access !== "read" ? Object.keys(rule.query ?? {}).map((name) => name.toLowerCase()) : []),
  ]);
  return parameters.filter(({ name }) => !ignored.includes(name));
}
