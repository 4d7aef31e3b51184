import ipaddr from "ipaddr.js";
import { getDomain } from "tldts";

const INTERNAL_RANGES = new Set([
  "private",
  "loopback",
  "linkLocal",
  "multicast",
  "carrierGradeNat",
  "uniqueLocal",
  "broadcast",
  "unspecified",
]);
const INTERNAL_SUFFIXES = ["localhost", "local", "localdomain", "internal", "svc", "lan", "home.arpa"];
const DOTTED_QUAD = /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$/;

/** Whether a normalised host is an IP address. */
export function isAddress(host: string): boolean {
  return host.includes(":") ? ipaddr.IPv6.isValid(host) : DOTTED_QUAD.test(host);
}

/** Lower case, without brackets or a final dot, with IPv6 compressed and Unicode as Punycode. The port must be gone. */
export function normaliseHost(raw: string): string {
  const host = raw.toLowerCase().replace(/^(?:\[|%5b)|(?:\]|%5d|\.)$/g, "");
  if (host.includes(":")) return ipaddr.IPv6.isValid(host) ? ipaddr.process(host).toString() : host;
  return /\P{ASCII}/u.test(host) && URL.canParse(`http://${host}`) ? new URL(`http://${host}`).hostname : host;
}

/** The registrable domain of a normalised host, or the host itself where it has none. */
export function domainOf(host: string): string {
  if (isAddress(host)) return host;
  return getDomain(host, { allowPrivateDomains: true, extractHostname: false, detectIp: false }) ?? host;
}

export function isWithin(host: string, parent: string): boolean {
  return host.endsWith(parent) && (host.length === parent.length || host[host.length - parent.length - 1] === ".");
}

/** Tests normalised hosts against a list of addresses, CIDR ranges and domain suffixes. */
export function hostMatcher(entries: readonly string[]): (host: string) => boolean {
  const ranges = entries.filter((entry) => ipaddr.isValidCIDR(entry)).map((entry) => ipaddr.parseCIDR(entry));
  const names = entries.map((entry) => normaliseHost(entry.replace(/^\*?\./, "")));
  return (host) => {
    if (names.some((name) => isWithin(host, name))) return true;
    if (ranges.length === 0 || !isAddress(host)) return false;
    const address = ipaddr.parse(host);
    return ranges.some((range) => range[0].kind() === address.kind() && address.match(range));
  };
}

/** Tells internal hosts from external ones. A public-looking name is external, whatever it resolves to. */
export function internalMatcher(configured: readonly string[]): (host: string) => boolean {
  const isListed = hostMatcher([...INTERNAL_SUFFIXES, ...configured]);
  return (host) => isListed(host) || (isAddress(host) ? INTERNAL_RANGES.has(ipaddr.parse(host).range()) : !host.includes("."));
}
