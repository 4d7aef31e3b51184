import { domainOf, isWithin } from "../destination/destination";
import type { Access, BlindSpot } from "../event/event";
import { type Convention, conventionsFor } from "./conventions";
import { findUrlWrite, isPreview, opensEditor } from "./get-write";
import { type Place, placeOf } from "./place";
import { isBeacon, queryingReason } from "./querying";
import { REASONS } from "./reasons";
import { redactUrl } from "./redact";
import { pathMayWrap, queryMayWrap, unwrapRelay } from "./relay";
import { plainResource, resourceOf, resourceWith } from "./resource";
import { createCatalogue } from "./services";
import type { AccessSettings, SiteRule } from "./settings";
import { EVERY_SIGN, SIGN } from "./signs";
import { ruleApplies } from "./site-rules";
import { storesWhatIsPosted } from "./stored-posts";
import { type Parameter, parseQuery, splitUrl } from "./url-parts";
import type { UrlWrite } from "./url-write";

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

/** Judges the URLs of one host. A request without a logged method is judged as a GET. */
export interface SiteClassifier {
  /** The host as resources spell it. */
  readonly name: string;
  /** A GET of a URL without any sign is a plain read of its `plainResource`. */
  readonly isOrdinary: boolean;
  /** `signs` may say what the URL is known not to hold. */
  classify(method: string | null, url: string, signs?: number): Classification;
}

/** Takes a normalised host. */
export type Classifier = (host: string) => SiteClassifier;

/** What depends on the host alone. */
interface Site extends SiteClassifier {
  host: string;
  isRelay: boolean;
  rules: SiteRule[];
  conventions: Convention[];
}

type Verdict = Pick<Classification, "access" | "reason">;

const MAX_CACHED_SITES = 50_000;
const NO_PARAMETERS: readonly Parameter[] = [];
const SAFE_METHODS = new Set(["GET", "HEAD", "OPTIONS", "TRACE", "PROPFIND", "REPORT", "SEARCH", "QUERY"]);
const METHOD_REASONS = new Map([
  ["POST", REASONS.post as string],
  ["PUT", REASONS.put],
  ["PATCH", REASONS.patch],
  ["DELETE", REASONS.delete],
]);

export function createClassifier(settings: AccessSettings): Classifier {
  const { serviceOf } = createCatalogue(settings);
  const secretRules = settings.sites.filter((rule) => rule.secrets);
  const sites = new Map<string, Site>();

  function siteOf(host: string): Site {
    let site = sites.get(host);
    if (site) return site;
    const service = serviceOf(host);
    const isRelay = service?.category === "relay";
    const rules = settings.sites.filter((rule) => isWithin(host, rule.host));
    const conventions = conventionsFor(host, service?.category === "request_catcher" ? service.domain : null);
    const name = host.includes(":") ? `[${host}]` : host.replace(/^www\.(?=.+\.)/, "");
    const isOrdinary = !isRelay && rules.length + conventions.length === 0;
    site = { host, name, isRelay, rules, conventions, isOrdinary, classify };
    if (sites.size >= MAX_CACHED_SITES) sites.clear();
    sites.set(host, site);
    return site;
  }
  const isKnownRelay = (host: string) => siteOf(host).isRelay;

  /** Looks for the rule's host anywhere in the URL, so that its secrets are masked behind a relay too. */
  function redact(url: string): string {
    if (secretRules.length === 0) return redactUrl(url);
    const lowerCase = url.toLowerCase();
    return redactUrl(
      url,
      secretRules.flatMap((rule) => (lowerCase.includes(rule.host) ? (rule.secrets ?? []) : [])),
    );
  }

  function classify(this: Site, loggedMethod: string | null, loggedUrl: string, signs = EVERY_SIGN): Classification {
    const method = loggedMethod === "GET" || loggedMethod === null ? "GET" : loggedMethod.toUpperCase();
    const url = signs & SIGN.secret || secretRules.length > 0 ? redact(loggedUrl) : loggedUrl;
    const { path, query } = splitUrl(url);
    const place = placeOf(this.host, path, url === loggedUrl && !(signs & SIGN.notablePath));
    const isPlain = place.segments === null;
    if (isPlain && query === null && this.isOrdinary && method === "GET") {
      const resource = plainResource(this.name, path);
      return { url, access: "read", reason: REASONS.plainRead, resource, blindSpot: null, relayTarget: null };
    }

    const mayWrap = this.isRelay || (query !== null && queryMayWrap(query)) || (!isPlain && pathMayWrap(path));
    const isOverruled = this.conventions.length > 0 || this.rules.some((rule) => rule.access);
    const relayed =
      mayWrap && (this.isRelay || !isOverruled) ? unwrapRelay(url, { isKnownRelay, hasBody: !SAFE_METHODS.has(method) }) : null;
    if (!relayed) return classifyAt(this, method, url, place, query);

    const inner = splitUrl(redact(relayed.url));
    const target = relayed.host;
    return {
      ...classifyAt(siteOf(target), method, url, placeOf(target, inner.path), inner.query),
      relayTarget: domainOf(target),
    };
  }

  return siteOf;
}

function classifyAt(site: Site, method: string, url: string, place: Place, query: string | null): Classification {
  const isStripped = query === "";
  const parameters = query ? parseQuery(query) : NO_PARAMETERS;
  if (site.isOrdinary && !isStripped) {
    const write = findUrlWrite(place, parameters, false);
    const { access, reason } = judge(method, place, parameters, write, false);
    return { url, access, reason, resource: resourceOf(site.name, place, parameters, write), blindSpot: null, relayTarget: null };
  }
  const convention = site.conventions.find(({ path }) => path.test(place.path));
  const rules = site.rules.filter((rule) => ruleApplies(rule, method, place.path, parameters));

  const conventional = convention?.writes ? { reason: convention.writes } : null;
  const write = convention ? conventional : findUrlWrite(place, parameters, isStripped);
  const ruled = rules.find((rule) => rule.access);
  const { access, reason } = ruled?.access
    ? { access: ruled.access, reason: ruled.reason ?? REASONS.siteRule }
    : judge(method, place, parameters, write, isStripped);

  let resource: string;
  if (convention?.resource !== undefined) {
    const path = place.path.replace(convention.path, convention.resource);
    const identifying = parameters.filter(({ name }) => convention.identity?.includes(name));
    resource = resourceWith(site.name, placeOf(place.host, path, true), identifying, null);
  } else {
    resource =
      rules.length > 0 ? ruledResource(site, place, parameters, write, rules) : resourceOf(site.name, place, parameters, write);
  }
  // The bare question mark says that this may be any of the script's pages.
  const pathSaysAll = write !== null && write.reason !== REASONS.pathVerbAndHiddenQuery;
  if (isStripped && !pathSaysAll) resource += resource.includes("/") ? "?" : "/?";
  return { url, access, reason, resource, blindSpot: isStripped ? "stripped_query" : null, relayTarget: null };
}

function judge(
  method: string,
  place: Place,
  parameters: readonly Parameter[],
  write: UrlWrite | null,
  isStripped: boolean,
): Verdict {
  if (!SAFE_METHODS.has(method)) {
    const querying = method === "POST" && write === null ? queryingReason(place, parameters) : null;
    if (querying) return { access: "read", reason: querying };
    if (method === "POST" && storesWhatIsPosted(place, parameters, write)) return { access: "write", reason: REASONS.postToPage };
    if (place.path.endsWith("/git-receive-pack")) return { access: "write", reason: REASONS.gitPush };
    return { access: "write", reason: METHOD_REASONS.get(method) ?? REASONS.otherMethod };
  }
  if (write && (method === "GET" || method === "HEAD")) return { access: "likely_write", reason: write.reason };
  if (isStripped) return { access: "opaque", reason: REASONS.strippedQuery };
  if (parameters.length > 0) {
    if (isPreview(parameters) && opensEditor(parameters)) return { access: "read", reason: REASONS.preview };
    if (opensEditor(parameters)) return { access: "read", reason: REASONS.editorOpened };
    if (parameters.length > 1 && isBeacon(place)) return { access: "read", reason: REASONS.analytics };
  }
  return { access: "read", reason: REASONS.plainRead };
}

function ruledResource(
  site: Site,
  place: Place,
  parameters: readonly Parameter[],
  write: UrlWrite | null,
  rules: SiteRule[],
): string {
  const identity = rules.find((rule) => rule.identity)?.identity;
  if (identity)
    return resourceWith(
      site.name,
      place,
      parameters.filter(({ name }) => identity.includes(name)),
      write,
    );
  // What makes a rule call a request a write is its verb or its content, and so is no part of the page's name.
  const ignored = rules.flatMap((rule) => [
    ...(rule.ignore ?? []),
    ...(rule.access && rule.access !== "read" ? Object.keys(rule.query ?? {}).map((name) => name.toLowerCase()) : []),
  ]);
  return resourceOf(
    site.name,
    place,
    parameters.filter(({ name }) => !ignored.includes(name)),
    write,
  );
}
