// Squid writes a line to each of its access logs for one request. The lines share no id, but they agree on the moment at which the
// request ended, and on who asked for what. Such events are twins, and the richer stands for both.
import { groupBy } from "../collections";
import { type EgressEvent, endOf } from "../event/event";
import { SECOND_MS } from "../time/periods";

/** Only what every format logs. Some have whole seconds, and some cut the query off. */
function likenessOf(event: EgressEvent): string {
  return JSON.stringify([Math.floor(endOf(event) / SECOND_MS), event.client, event.host, event.url?.split("?")[0]]);
}

function agree<Value>(a: Value | null, b: Value | null): boolean {
  return a === null || b === null || a === b;
}

/** A header or an address may name a run where the other line has no word of it, or names none but the user. */
const trustedRun = ({ run, runEvidence }: EgressEvent) => (runEvidence === "header" || runEvidence === "address" ? null : run);
const exactEnd = (event: EgressEvent) => (event.durationMs === null || endOf(event) % SECOND_MS === 0 ? null : endOf(event));
const wholeUrl = ({ url }: EgressEvent) => (url?.includes("?") && !url.endsWith("?") ? url : null);
/** An event that was joined with its handshake has that one's bytes and status too. */
const isSingle = (event: EgressEvent) => event.details?.join?.absorbed === undefined;

function areTwins(a: EgressEvent, b: EgressEvent): boolean {
  return (
    agree(exactEnd(a), exactEnd(b)) &&
    agree(trustedRun(a), trustedRun(b)) &&
    agree(a.method, b.method) &&
    agree(wholeUrl(a), wholeUrl(b)) &&
    (!(isSingle(a) && isSingle(b)) || (agree(a.status, b.status) && agree(a.bytesReceived, b.bytesReceived)))
  );
}

/** Pairs arriving events with stored ones. Each is in one pair at most, so that a repeated request still counts each time. */
export function pairTwins(
  arriving: readonly EgressEvent[],
  stored: readonly EgressEvent[],
  isOtherLog: (stored: EgressEvent, arriving: EgressEvent) => boolean,
): Map<EgressEvent, EgressEvent> {
  const unpaired = groupBy(stored, likenessOf);
  const pairs = new Map<EgressEvent, EgressEvent>();
  for (const event of arriving) {
    const candidates = unpaired.get(likenessOf(event)) ?? [];
    const place = candidates.findIndex((candidate) => isOtherLog(candidate, event) && areTwins(candidate, event));
    for (const twin of place < 0 ? [] : candidates.splice(place, 1)) pairs.set(event, twin);
  }
  return pairs;
}

/** Which facts an event has, the most telling first. A later string is a richer event. */
function richnessOf(event: EgressEvent): string {
  return [wholeUrl(event), event.connection, event.bytesSent, event.durationMs].map((fact) => Number(fact !== null)).join("");
}

/** The richer of two twins, with what only the other knows. It is the stored object itself where nothing is gained. */
export function mergeTwins(stored: EgressEvent, arriving: EgressEvent): EgressEvent {
  const [richer, poorer] = richnessOf(arriving) > richnessOf(stored) ? [arriving, stored] : [stored, arriving];
  const lacking = (["method", "status", "destIp", "bytesSent", "bytesReceived"] as const).filter(
    (field) => richer[field] === null && poorer[field] !== null,
  );
  const lacksRun = richer.run === null ? poorer.run !== null : trustedRun(richer) === null && trustedRun(poorer) !== null;
  const gained = [...lacking, ...(lacksRun ? (["run", "runEvidence"] as const) : [])];
  return gained.length === 0 ? richer : { ...richer, ...Object.fromEntries(gained.map((field) => [field, poorer[field]])) };
}
