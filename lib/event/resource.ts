import { hash53 } from "./hash";

// Most URLs share their origin with many others, and most resources are just the URL's host and path. The stores keep only the rest.

/** Where an absolute URL's path starts. What comes before is its origin. */
export function pathStartOf(url: string): number {
  return Math.max(0, url.indexOf("/", "https://".length));
}

export function impliedResource(host: string, path: string | null): string | null {
  return path === null ? null : (host.startsWith("www.") ? host.slice(4) : host) + path;
}

/** Null where the host and the path imply the resource, and empty where there is none although they would. */
export function storedResource(resource: string | null, host: string, path: string | null): string | null {
  return resource === impliedResource(host, path) ? null : (resource ?? "");
}

export function resourceFrom(stored: string | null, host: string, path: string | null): string | null {
  return stored === null ? impliedResource(host, path) : stored || null;
}

/** NaN for no resource. */
export function resourceHash(resource: string | null): number {
  return resource === null ? Number.NaN : hash53(resource);
}
