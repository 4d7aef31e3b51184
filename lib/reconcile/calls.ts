// Makes one event of a request that both a transcript and a proxy show. The proxy's record stays, since it has the true time, the
// bytes and the decision. It gains the call, and the URL where it had none.
import { decode } from "../access/url-parts";
import { groupBy } from "../collections";
import { compareKeys, type EgressEvent, UNKNOWN, without } from "../event/event";
import { MINUTE_MS, SECOND_MS } from "../time/periods";

/** How far a proxy's record may lie outside its call: clocks differ, and some harnesses date a call by its end. */
export const CALL_MARGIN_MS = 5 * MINUTE_MS;
/** For a match that rests on time more than on anything else. */
const NARROW_MARGIN_MS = 10 * SECOND_MS;

export const endOfCall = (call: EgressEvent) => Math.max(call.timeMs, call.details?.call?.endMs ?? 0);

/** A hosted call leaves from the provider's network, and a refused one never leaves. */
export function mayBeProxied(call: EgressEvent): boolean {
  return call.details?.call !== undefined && !call.details.call.hosted && call.decision !== "denied";
}

const comparable = (url: string) =>
  decode(url.replaceAll("+", " ").replace(/^(\w+:\/\/)(?:[^/@]*@)?([^/:]*)(?::(?:80|443))?(?=\/)/, "$1$2"));

/** Whether a proxy's record can be that of a call to the same host, from the surest test to the least sure. */
const LIKENESSES: ((call: EgressEvent, logged: EgressEvent) => boolean)[] = [
  (call, { method, url }) =>
    url !== null && call.url !== null && method === call.method && comparable(url) === comparable(call.url),
  (call, { method, url, blindSpot }) => {
    if (url === null || call.url === null || method !== call.method) return false;
    if (blindSpot === "stripped_query" && comparable(call.url).startsWith(comparable(url))) return true;
    return call.url.includes(UNKNOWN) && comparable(url).startsWith(comparable(call.url.split(UNKNOWN)[0] ?? ""));
  },
  (call, { url, port }) => url === null && (port === null || port === call.port),
];

/** The events to withdraw and to store. `logged` are the proxy's records around the calls, of their runs or of no run. */
export function mergeCalls(calls: readonly EgressEvent[], logged: readonly EgressEvent[]) {
  const absorbed = logged.flatMap(({ details }) => details?.call?.absorbed ?? []);
  // A transcript that is read again, or a copy of it, brings back calls that were merged before.
  const open = new Set(without([...calls], absorbed));
  const repeated = calls.filter((call) => !open.has(call));
  const free = new Set(logged.filter(({ details }) => details?.call === undefined).sort(compareKeys));
  const byRun = groupBy(free, ({ run }) => run);
  const byPlace = groupBy(free, ({ run, host }) => `${run} ${host}`);
  const pairs: [call: EgressEvent, logged: EgressEvent][] = [];

  /** Pairs the nearest first. */
  const pair = (
    candidatesOf: (call: EgressEvent) => EgressEvent[] | undefined,
    marginMs: number,
    isLike?: (typeof LIKENESSES)[number],
  ) => {
    const possible = [...open].flatMap((call) =>
      between(candidatesOf(call) ?? [], call.timeMs - marginMs, endOfCall(call) + marginMs)
        .filter((record) => free.has(record) && (isLike?.(call, record) ?? true))
        .map((record) => ({ call, record, distanceMs: distanceOf(call, record) })),
    );
    for (const { call, record } of possible.sort((a, b) => a.distanceMs - b.distanceMs || a.record.timeMs - b.record.timeMs)) {
      if (!open.has(call) || !free.delete(record)) continue;
      open.delete(call);
      pairs.push([call, record]);
    }
  };
  for (const isLike of LIKENESSES) pair(({ run, host }) => byPlace.get(`${run} ${host}`), CALL_MARGIN_MS, isLike);
  for (const isLike of LIKENESSES) pair(({ host }) => byPlace.get(`${null} ${host}`), NARROW_MARGIN_MS, isLike);
  pair(({ run, host }) => (host === UNKNOWN ? byRun.get(run) : undefined), NARROW_MARGIN_MS);
  return { remove: [...repeated, ...pairs.flat()], add: pairs.map(([call, record]) => merged(call, record)) };
}

/** Of events in time order, those from one time to another. */
function between(events: EgressEvent[], fromMs: number, toMs: number): EgressEvent[] {
  const firstAfter = (timeMs: number) => {
    let [low, high] = [0, events.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((events[middle]?.timeMs ?? 0) > timeMs) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  return events.slice(firstAfter(fromMs - 1), firstAfter(toMs));
}

/** Nothing for a record from the time in which the call ran, so that the requests of one call pair off in order. */
function distanceOf(call: EgressEvent, { timeMs }: EgressEvent): number {
  return Math.max(0, call.timeMs - timeMs, timeMs - endOfCall(call));
}

function merged(call: EgressEvent, logged: EgressEvent): EgressEvent {
  const { method, url, resource, access, accessReason, blindSpot, relayTarget } = call;
  const suppliesUrl = url !== null && (logged.url === null || logged.blindSpot === "stripped_query");
  const absorbed = { timeMs: call.timeMs, fingerprint: call.fingerprint, file: call.sourceFile, suppliesUrl };
  return {
    ...logged,
    ...(logged.run === null && { run: call.run, runEvidence: call.runEvidence }),
    ...(suppliesUrl && { method, url, resource, access, accessReason, blindSpot, relayTarget }),
    // A tunnel's status says only that it was opened.
    ...(suppliesUrl && logged.url === null && logged.decision === "allowed" && { status: call.status }),
    details: { ...logged.details, ...(call.details?.call && { call: { ...call.details.call, absorbed } }) },
  };
}
