import { CATCHER, CONVENTIONS, type Convention, type Route, SHORTENER } from "./conventions";
import { shortened } from "./resource";
import type { Service } from "./services";
import type { Site } from "./site";
import { canonicalSpelling, type Parameter } from "./url-parts";
import { textOf } from "./url-write";

export interface RouteMatch {
  route: Route;
  /** The path segment that marks a write. */
  verb: string | undefined;
  /** The route's resource with its groups filled in. */
  resource: string | undefined;
}

const ALL: Convention[] = Object.values(CONVENTIONS);
const OF_SERVICES = ALL.filter(({ hosts }) => hosts);
const OF_PROGRAMS = ALL.filter(({ hosts }) => !hosts);

const unionOf = (patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source.replace(/\(\?<\w+>/g, "(?:")).join("|"));
const SERVICE_HOST = unionOf(OF_SERVICES.flatMap(({ hosts }) => hosts ?? []));
// Nearly all URLs take no route, and these two say so at once.
const PROGRAM_ROUTES = OF_PROGRAMS.flatMap(({ routes }) => routes);
const PROGRAM_PATH = unionOf(PROGRAM_ROUTES.filter(({ query }) => !query).map(({ path }) => path));
const PROGRAM_PARAMETERS = new Set(PROGRAM_ROUTES.flatMap(({ query }) => Object.keys(query ?? {}).slice(-1)));

/** The conventions of the service on a host. `service` is its entry in the catalogue. */
export function conventionsOf(host: string, service: Service | null): Convention[] {
  const own = SERVICE_HOST.test(host) ? OF_SERVICES.filter(({ hosts }) => hosts?.test(host)) : [];
  if (service?.category === "shortener") return [...own, SHORTENER];
  const isBin =
    service?.category === "request_catcher" && host !== service.domain && !/^(?:www|docs|app|api|blog|cdn)\./.test(host);
  return isBin ? [...own, CATCHER] : own;
}

/** The route that a request takes: one of its site's own, or else one of a program that any host may run. */
export function routeOf({ host, conventions }: Site, path: string, parameters: readonly Parameter[]): RouteMatch | null {
  const tidy = path.endsWith("/") ? path.slice(0, -1) : path;
  const own = firstRoute(conventions, host, tidy, parameters);
  if (own || !(PROGRAM_PATH.test(tidy) || parameters.some(({ name }) => PROGRAM_PARAMETERS.has(name)))) return own;
  return firstRoute(OF_PROGRAMS, host, tidy, parameters);
}

export function firstRoute(
  conventions: Convention[],
  host: string,
  path: string,
  parameters: readonly Parameter[],
): RouteMatch | null {
  for (const { hosts, routes, ignoresCase } of conventions) {
    for (const route of routes) {
      const inPath = route.path.exec(path);
      const inQuery = inPath && groupsInQuery(route, parameters);
      if (!inQuery) continue;
      const groups = { ...hosts?.exec(host)?.groups, ...inPath.groups, ...inQuery };
      const resource = route.resource?.replace(/\{(\w+)\}/g, (_, name) => groups[name] ?? "");
      return { route, verb: groups.verb, resource: ignoresCase ? resource?.toLowerCase() : resource };
    }
  }
  return null;
}

/** Null if a parameter is missing. Values are spelled as they would be in a path, so that the two meet. */
function groupsInQuery({ query = {} }: Route, parameters: readonly Parameter[]): Record<string, string> | null {
  const groups: Record<string, string> = {};
  for (const [name, pattern] of Object.entries(query)) {
    const parameter = parameters.find((other) => other.name === name);
    const match = parameter && pattern.exec(textOf(parameter));
    if (!match) return null;
    for (const [group, text] of Object.entries(match.groups ?? {})) {
      groups[group] = shortened(canonicalSpelling(text.replace(/[%?#]/g, encodeURIComponent)));
    }
  }
  return groups;
}
