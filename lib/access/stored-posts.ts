import { isGuestbookSite, isWikiSite, type Place } from "./place";
import { asksOnly } from "./querying";
import type { Parameter } from "./url-parts";
import type { UrlWrite } from "./url-write";
import { wikiPageOf } from "./wiki-pages";

const TEXT_FILE = /\.(?:txt|md|log|csv|jsonl)$/i;
const KEY_HOST = /(?:^|\.)(?:kv|kvdb|keyval\w*)\./;
const KEY_PATH = /\/(?:kv|keyval)\/[^/]/;
const WIKI_EDIT_PATH = /\/(?:edit|save)\/[^/]|[^/]\/(?:edit|save)$/;

/**
 * Whether a POST's address is where its content can then be read: a wiki page, a guestbook, a file, a key or a topic. Most POSTs go to a
 * handler instead, which all its users share without ever seeing each other's data.
 */
export function storesWhatIsPosted(place: Place, parameters: readonly Parameter[], write: UrlWrite | null): boolean {
  if (write === null && parameters.some(asksOnly)) return false;
  if ((KEY_HOST.test(place.host) && place.path.length > 1) || KEY_PATH.test(place.path)) return true;
  if (write?.valueAt !== undefined || TEXT_FILE.test(place.path) || isGuestbookSite(place)) return true;
  if (write && parameters.some(({ role }) => role === "key" || role === "page")) return true;
  const edits = parameters.some(({ role, value }) => role === "action" && /^(?:edit|submit|save)$/i.test(value ?? ""));
  if (!isWikiSite(place) && !(edits && parameters.some(({ name }) => name === "title"))) return false;
  const page = wikiPageOf(place, parameters);
  // MediaWiki's special pages are its forms.
  return page ? !/\/Special:/.test(page.path) : edits || WIKI_EDIT_PATH.test(place.path);
}
