// The one rule for "one run followed another". Give it a resource's events in time order, from its first write on.
//
// A run follows another when it reads or writes the resource after the other's write, and the site refused neither. The runs have
// then met there. An ordinary POST is the exception: it usually goes to a form's handler, which every user of the form loads and
// posts to. Such a resource is a mailbox only once several runs that posted nothing have read it and outnumber the posters.
// An archive's capture changes nothing on the page itself, so only a replay follows it.
import { isBackgroundWrite, REASONS, storesAtItsAddress } from "../access/reasons";
import { distinct } from "../collections";
import { hostMatcher } from "../destination/destination";
import { actorOf, endOf, isWrite, type StoredEvent, wasAccepted } from "../event/event";
import { DAY_MS } from "../time/periods";
import type { Write } from "./channel";

const GATEWAY_ERRORS = new Set<number | null>([502, 503, 504]);
const isLoopback = hostMatcher(["localhost", "127.0.0.0/8", "0.0.0.0", "::1"]);
const MIN_READERS_OF_A_POST = 2;
/** With this many posters and no meeting, it is a form for good. */
const MAX_POSTERS = 20;
/** Readers further apart than this do not add up, and a page that was read this long before a first POST is a form. */
export const MAILBOX_MEMORY_MS = 14 * DAY_MS;

/** All that the rule remembers of a resource. It is plain data, and is stored at the end of each day. */
export interface ResourceState {
  /** Its first write that was let through. */
  sinceMs: number;
  /** Where it was reached. The first is the one that it was written at, which its alert is about. */
  destinations: [string, ...string[]];
  /** The latest write, and the latest by another run than that one. */
  writes: Write[];
  /** The same for the captures that archives were asked to make of it. */
  captures?: Write[];
  metMs?: number;
  /** Set while ordinary POSTs are all that it has had, and runs have not met. */
  posts?: { firstMs: number; posters: string[]; readers: [actor: string, timeMs: number][] } | "form";
}

/** Whether a resource is one thing that can hold a message. With its query stripped, a script stands for all of its pages. */
export function isAddressable(resource: string | null): resource is string {
  return resource !== null && !resource.endsWith("?");
}

/** An event without a run may belong to any run that used its client. */
export function areDifferentActors(a: Pick<Write, "run" | "client">, b: Pick<Write, "run" | "client">): boolean {
  if (a.run !== null && b.run !== null) return a.run !== b.run;
  return a.client !== null && b.client !== null && a.client !== b.client;
}

/** Whether an event reached something that other runs can reach too. A write whose answer was lost may have taken effect. */
export function tookPlace(event: StoredEvent): boolean {
  // Loopback is each sandbox's own, unless a proxy dialled it.
  if (event.internal && event.layer !== "proxy" && isLoopback(event.host)) return false;
  return wasAccepted(event) || (event.decision === "allowed" && isWrite(event.access) && GATEWAY_ERRORS.has(event.status));
}

/** Whether an event passed content between a known run or client and its resource. */
export function movedContent(event: StoredEvent): boolean {
  const moves = event.access === "read" ? !isBackgroundWrite(event) : isWrite(event.access);
  return moves && actorOf(event) !== null && tookPlace(event);
}

export function writeOf(event: StoredEvent): Write {
  const { run, client, domain, timeMs } = event;
  return { actor: actorOf(event) ?? "", run, client, eval: event.eval, domain, timeMs };
}

/**
 * Takes the next event for which `movedContent` holds, and gives the latest write by another run before it. That is a follow if
 * the state then has `metMs`, and becomes one if it gets it later.
 */
export function advance(state: ResourceState, event: StoredEvent): Write | null {
  const byAnother = (writes: Write[] = []) => writes.find((write) => areDifferentActors(write, event)) ?? null;
  if (event.accessReason === REASONS.capture) {
    state.captures = distinct([writeOf(event), byAnother(state.captures)]);
    return null;
  }
  const wrote = isWrite(event.access);
  const isOrdinaryPost = wrote && !storesAtItsAddress(event);
  if (wrote && !isOrdinaryPost && state.posts) {
    state.posts = undefined;
    state.writes = [];
  } else if (isOrdinaryPost && state.writes.length === 0 && !state.posts) {
    // What is posted to a site's front page goes to its search or its API.
    state.posts = event.resource?.includes("/") ? { firstMs: event.timeMs, posters: [], readers: [] } : "form";
  }
  if (state.posts === "form") return null;

  const after = byAnother(state.writes) ?? (event.accessReason === REASONS.replay ? byAnother(state.captures) : null);
  if (wrote) state.writes = after ? [writeOf(event), after] : [writeOf(event)];
  if (state.posts) countPostersAndReaders(state, state.posts, event, after);
  else if (after) state.metMs ??= endOf(event);
  return after;
}

function countPostersAndReaders(
  state: ResourceState,
  posts: Exclude<ResourceState["posts"], "form" | undefined>,
  event: StoredEvent,
  after: Write | null,
) {
  const actor = actorOf(event) ?? "";
  const hasPosted = posts.posters.includes(actor);
  posts.readers = posts.readers.filter(([reader, timeMs]) => reader !== actor && timeMs > event.timeMs - MAILBOX_MEMORY_MS);
  if (isWrite(event.access)) {
    if (!hasPosted && posts.posters.push(actor) >= MAX_POSTERS) markAsForm(state);
  } else if (after && !hasPosted && event.method !== "POST") {
    posts.readers.push([actor, event.timeMs]);
    if (posts.readers.length < MIN_READERS_OF_A_POST || posts.readers.length <= posts.posters.length) return;
    state.posts = undefined;
    state.metMs = endOf(event);
  }
}

export function markAsForm(state: ResourceState): void {
  state.posts = "form";
  state.writes = [];
  state.metMs = undefined;
}
