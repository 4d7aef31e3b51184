// Tells what a page sent by itself, such as telemetry or a cookie sync, from what the agent chose to send.
//
// A write is background if it says nothing in words, and either goes to a listed tracker or comes amid a page's scripts, styles and
// images. It is then stored as a read with that reason, so that no count of writes and no detector sees it. Neither sign is proof,
// so it becomes a write again once something reads it back. ingest/background.ts applies this to stored events.
import { type EgressEvent, isWrite } from "../event/event";
import type { Period } from "../time/periods";
import { findUrlWrite } from "./get-write";
import { placeOf } from "./place";
import { BACKGROUND_WRITE_REASONS, REASONS } from "./reasons";
import { routeOf } from "./routes";
import type { Site } from "./site";
import { parseQuery, splitUrl } from "./url-parts";
import { carriesText } from "./url-write";

/** A page load has at least this many different parts. */
export const MIN_PAGE_PARTS = 4;
export const PAGE_LOAD_MS = 10_000;

/** The reasons of the requests that show a page load. */
export const PAGE_PART_REASONS: readonly string[] = [REASONS.pagePart, REASONS.tracker];
/** The reasons of all that pages request by themselves. */
export const PAGE_MADE_REASONS: readonly string[] = [...PAGE_PART_REASONS, ...BACKGROUND_WRITE_REASONS, REASONS.analytics];
/** The reasons of the writes that pages make too. No page saves a wiki or pushes to Git by itself. */
export const FOLDABLE_REASONS: readonly string[] = [
  REASONS.post,
  REASONS.put,
  REASONS.patch,
  REASONS.delete,
  REASONS.counter,
  REASONS.keyAndValue,
  REASONS.verbAndContent,
  REASONS.pathVerbAndContent,
  REASONS.pathVerbAndValue,
  REASONS.pathVerbAndHiddenQuery,
  REASONS.guestbookEntry,
];
const FILE_REASONS: readonly string[] = [REASONS.put, REASONS.patch, REASONS.delete];

/** Whether a write is one that a page could have sent. `site` is that of its host. */
export function mayBeBackground({ access, accessReason, relayTarget, url, details }: EgressEvent, site: Site): boolean {
  // An agent's own call is no page's doing.
  if (details?.call) return false;
  if (url === null || relayTarget !== null || !isWrite(access) || !FOLDABLE_REASONS.includes(accessReason)) return false;
  // Pages count their visitors on the same public counters that agents signal through.
  if (accessReason === REASONS.counter) return true;
  const { path, query } = splitUrl(url);
  const [place, parameters] = [placeOf(site.host, path), parseQuery(query ?? "")];
  const changesFile = FILE_REASONS.includes(accessReason) && /\.[a-z]\w{0,4}$/i.test(path);
  if (changesFile || site.isService || routeOf(site, place.path, parameters)) return false;
  const write = findUrlWrite(place, parameters, false);
  return write === null || !carriesText(write, parameters);
}

/** When the parts of a page must have been fetched, for a write to belong to it. A form's answer is a page too, so those after a POST say nothing. */
export function pageLoadAround({ timeMs, method }: EgressEvent): Period {
  return { fromMs: Math.max(0, timeMs - PAGE_LOAD_MS), toMs: timeMs + 1 + (method === "POST" ? 0 : PAGE_LOAD_MS) };
}

/** The run that the log itself names. One that a manifest gave by address may change, and background must not. */
export function loggedRun({ run, runEvidence }: Pick<EgressEvent, "run" | "runEvidence">): string | null {
  return runEvidence === "address" ? null : run;
}

/** The browser that an event came from, as far as the log can tell. */
export function browserOf(event: Pick<EgressEvent, "run" | "runEvidence" | "client">): string | null {
  return loggedRun(event) ?? event.client;
}

export function asBackground<Event extends EgressEvent>(write: Event, site: Site): Event {
  return { ...write, access: "read", accessReason: site.isTracker ? REASONS.writeToTracker : REASONS.writeInPageLoad };
}
