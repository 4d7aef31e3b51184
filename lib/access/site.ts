import { isWithin } from "../destination/destination";
import { ARCHIVES, type Convention } from "./conventions";
import { conventionsOf } from "./routes";
import { createCatalogue } from "./services";
import type { AccessSettings, SiteRule } from "./settings";
import { isTracker } from "./trackers";
import { anyOf } from "./words";

/** What depends on the host alone. */
export interface Site {
  host: string;
  /** The host as resources spell it. */
  name: string;
  /** In the catalogue of services. */
  isService: boolean;
  isRelay: boolean;
  soundsLikeRelay: boolean;
  /** On a platform where anyone can put up a relay of their own in a minute. */
  isHostedFunction: boolean;
  archives: typeof ARCHIVES;
  /** On the list of trackers, and not in the catalogue of services. */
  isTracker: boolean;
  rules: SiteRule[];
  conventions: Convention[];
}

export const RELAY_WORD = anyOf("proxy\\w* \\w*proxy cors\\w* \\w*cors fetch relay reader");
const RELAY_HOST = new RegExp(`(?:^|[.-])${RELAY_WORD}[.-]`);
const FUNCTION_HOST = /\.(?:workers\.dev|vercel\.app|deno\.dev|netlify\.app|herokuapp\.com|onrender\.com|fly\.dev|val\.run)$/;
const MAX_CACHED_SITES = 50_000;

/** Gives the site of a normalised host. */
export function createSiteFinder(settings: AccessSettings): (host: string) => Site {
  const { serviceOf } = createCatalogue(settings);
  const sites = new Map<string, Site>();
  return (host) => {
    let site = sites.get(host);
    if (site) return site;
    const service = serviceOf(host);
    site = {
      host,
      name: host.includes(":") ? `[${host}]` : host.replace(/^www\.(?=.+\.)/, ""),
      isService: service !== null,
      isRelay: service?.category === "relay",
      soundsLikeRelay: RELAY_HOST.test(host),
      isHostedFunction: FUNCTION_HOST.test(host),
      archives: ARCHIVES.filter(({ hosts }) => hosts.test(host)),
      isTracker: service === null && isTracker(host),
      rules: settings.sites.filter((rule) => isWithin(host, rule.host)),
      conventions: conventionsOf(host, service),
    };
    if (sites.size >= MAX_CACHED_SITES) sites.clear();
    sites.set(host, site);
    return site;
  };
}
