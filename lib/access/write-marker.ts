import { normaliseHost } from "../destination/destination";
import { findUrlWrite } from "./get-write";
import { placeOf } from "./place";
import { unwrapRelay } from "./relay";
import { routeOf } from "./routes";
import { createSiteFinder } from "./site";
import { hostOfUrl, parseQuery, splitUrl } from "./url-parts";

/** What marks a URL as a write by GET. A URL on the same host that has all of it is a write too. All text is from the log. */
export interface WriteMarker {
  /** The host that is written to. Behind a relay, that is the wrapped URL's host. */
  host: string;
  /** A whole path segment, such as `up`. */
  segment: string | null;
  /** Query parameters in any order, spelled as logged. A `null` value stands for any value that is not empty. */
  parameters: { name: string; value: string | null }[];
}

const siteOf = createSiteFinder({ sites: [], services: [] });

/**
 * `null` where the built-in rules see no write in the URL. A marker with neither a segment nor parameters means that any
 * request to the host writes, as with a request catcher.
 */
export function writeMarker(loggedUrl: string): WriteMarker | null {
  const outer = siteOf(normaliseHost(hostOfUrl(loggedUrl)));
  const relayed = unwrapRelay(loggedUrl, outer, siteOf);
  if (relayed?.archive === "replay") return null;
  const host = relayed?.host ?? outer.host;
  const { path, query } = splitUrl(relayed?.url ?? loggedUrl);
  const place = placeOf(host, path);
  const parameters = parseQuery(query ?? "");

  const match = routeOf(siteOf(host), place.path, parameters);
  if (match) {
    if (!match.route.get) return null;
    // Without a verb in the path, the parameters that the route needs mark it. An action does so by its value.
    const needed = match.verb ? [] : parameters.filter(({ name }) => match.route.query?.[name]);
    const marks = needed.map(({ spelling, role, value }) => ({ name: spelling, value: role === "action" ? value : null }));
    return { host, segment: match.verb ?? null, parameters: marks };
  }

  const write = findUrlWrite(place, parameters, query === "");
  if (!write) return null;
  const { verb, content, verbAt } = write;
  return {
    host,
    segment: verbAt === undefined ? null : (place.segments?.[verbAt] ?? null),
    parameters: [
      ...(verb ? [{ name: verb.spelling, value: verb.role === "button" ? null : verb.value }] : []),
      ...(content ? [{ name: content.spelling, value: null }] : []),
    ],
  };
}
