import { asBackground, mayBeBackground } from "../access/background";
import { type Classifier, createClassifier } from "../access/classify";
import { isBackgroundWrite, REASONS } from "../access/reasons";
import { domainOf, hostMatcher, internalMatcher, isAddress, normaliseHost } from "../destination/destination";
import type { AddressBook } from "../reconcile/address-book";
import { createRunIdentifier, type RunIdentity } from "../run/identify";
import type { Settings } from "../settings/settings";
import { DAY_MS } from "../time/periods";
import { type ByteCounts, type EgressEvent, type EventDetails, isWrite, type JoinState, UNKNOWN } from "./event";
import { hash53 } from "./hash";
import type { ConnectionPart, LogRecord } from "./log-record";

export interface Refusal {
  refused: "skipped" | "rejected";
  reason: string;
}

export interface Origin {
  source: string;
  path: string;
  flagRun?: string;
}

const END_OF_TIME_MS = Date.UTC(10_000, 0, 1);
const MAX_NAME_LENGTH = 1024;
const MAX_METHOD_LENGTH = 32;
const MAX_CACHED_HOSTS = 100_000;
export const MAX_JOIN_GAP_MS = 7 * DAY_MS;

const NO_HOST: Refusal = { refused: "rejected", reason: "the record names no destination" };
const LONG_HOST: Refusal = { refused: "rejected", reason: `the host is longer than ${MAX_NAME_LENGTH} characters` };
const BAD_TIME: Refusal = { refused: "rejected", reason: "the time is not between the years 1970 and 9999" };
const INBOUND: Refusal = { refused: "skipped", reason: "inbound connection" };

const WITHOUT_URL = {
  tunnel: { access: "opaque", reason: "A tunnel hides the requests inside it", blindSpot: "tunnel" },
  rejected_handshake: { access: "opaque", reason: REASONS.rejectedCertificate, blindSpot: null },
  flow: { access: "opaque", reason: "A flow shows no requests", blindSpot: "flow" },
  request: { access: "opaque", reason: "The log gives no URL", blindSpot: "tunnel" },
  call: { access: "opaque", reason: "The call does not show its whole address", blindSpot: "unknown_address" },
  lookup: { access: "lookup", reason: "A DNS lookup", blindSpot: null },
} as const;

interface Place {
  host: string;
  domain: string;
  internal: boolean;
  isAddress: boolean;
}

/** Turns log records into events. One serves many files, since it remembers what it worked out about each host. */
export class Normaliser {
  readonly isInternal: (host: string) => boolean;
  readonly classifierOf: Classifier;
  readonly #matchesInternal: (host: string) => boolean;
  readonly #isConfiguredInternal: (host: string) => boolean;
  readonly #places = new Map<string, Place>();
  #last: { logged: string; place: Place } | null = null;

  constructor(
    readonly settings: Settings,
    private readonly addresses?: AddressBook,
  ) {
    this.#matchesInternal = internalMatcher(settings.network.internal);
    this.#isConfiguredInternal = hostMatcher(settings.network.internal);
    this.isInternal = (host) => this.#place(host).internal;
    this.classifierOf = createClassifier(settings);
  }

  #place(logged: string): Place {
    if (logged === this.#last?.logged) return this.#last.place;
    let place = this.#places.get(logged);
    if (!place) {
      const host = normaliseHost(logged);
      place = { host, domain: domainOf(host), internal: this.#matchesInternal(host), isAddress: isAddress(host) };
      if (this.#places.size >= MAX_CACHED_HOSTS) this.#places.clear();
      this.#places.set(logged, place);
    }
    this.#last = { logged, place };
    return place;
  }

  /** Only IPv6 has several spellings. */
  #address(logged: string | null): string | null {
    return logged?.includes(":") ? this.#place(logged).host : logged;
  }

  /** A sensor logs whatever name the client sends. `Host: localhost` must not hide packets that went to an external address. */
  #staysInside(place: Place, { layer, destIp }: Pick<LogRecord, "layer" | "destIp">, isLookup: boolean): boolean {
    if (!place.internal || layer !== "network" || destIp === null || isLookup) return place.internal;
    return this.#place(destIp).internal || this.#isConfiguredInternal(place.host);
  }

  #isOutside(client: string | null): boolean {
    if (client === null) return false;
    const origin = this.#place(client);
    return origin.isAddress && !origin.internal;
  }

  runAt(client: string | null, timeMs: number): string | null {
    return client === null ? null : (this.addresses?.runAt(client, timeMs) ?? null);
  }

  forFile({ source, path, flagRun }: Origin): (record: LogRecord, fingerprint: number, line: number) => EgressEvent | Refusal {
    const identify = createRunIdentifier({ settings: this.settings, path, flagRun });
    return (record, fingerprint, sourceLine) => {
      const loggedHost = record.host || record.destIp;
      if (!loggedHost) return NO_HOST;
      if (loggedHost.length > MAX_NAME_LENGTH) return LONG_HOST;
      if (!(record.timeMs >= 0 && record.timeMs < END_OF_TIME_MS)) return BAD_TIME;
      const place = this.#place(loggedHost);
      if (place.host === "") return NO_HOST;
      const client = this.#address(record.client);
      const internal = this.#staysInside(place, record, record.type === "lookup");
      // The clients of a forward proxy or a harness are sandboxes, whatever their addresses.
      if (internal && record.layer === "network" && this.#isOutside(client)) return INBOUND;

      const timeMs = Math.floor(record.timeMs);
      const identity = identify(record);
      const runByAddress = identity === null ? this.runAt(client, timeMs) : null;
      const method =
        record.method !== null && record.method.length > MAX_METHOD_LENGTH
          ? record.method.slice(0, MAX_METHOD_LENGTH)
          : record.method;
      const request =
        record.url === null
          ? null
          : this.#classify(place.host, method, record.url, record.mayStripQuery, record.layer === "transcript");
      const verdict = request ?? WITHOUT_URL[record.type];
      return {
        timeMs,
        fingerprint,
        durationMs: record.durationMs,
        source,
        sourceFile: path,
        sourceLine,
        layer: record.layer,
        run: identity?.run ?? runByAddress,
        runEvidence: identity?.evidence ?? (runByAddress === null ? null : "address"),
        client,
        domain: place.domain,
        host: place.host,
        port: record.port,
        destIp: this.#address(record.destIp) ?? (place.isAddress && record.type !== "lookup" ? place.host : null),
        method,
        url: request?.url ?? null,
        resource: request?.resource ?? null,
        access: verdict.access,
        accessReason: verdict.reason,
        blindSpot: verdict.blindSpot,
        decision: record.decision,
        status: record.status,
        bytesSent: record.bytesSent,
        bytesReceived: record.bytesReceived,
        internal,
        seenByProxy: false,
        relayTarget: request?.relayTarget ?? null,
        connection: record.connection ? connectionOf(record.connection, identity) : null,
        details: detailsOf(record, identity),
      };
    };
  }

  /** A URL from a transcript may have holes. One in the resource's name would make different resources look like one. */
  #classify(host: string, method: string | null, url: string, mayStripQuery: boolean | undefined, mayHaveHoles: boolean) {
    const request = this.classifierOf(host).classify(method, url, mayStripQuery);
    if (!mayHaveHoles || !request.resource.includes(UNKNOWN)) return request;
    const verdict = isWrite(request.access) ? { blindSpot: WITHOUT_URL.call.blindSpot } : WITHOUT_URL.call;
    return { ...request, ...verdict, resource: null };
  }

  /** Applies today's settings to a stored event. */
  again(event: EgressEvent): EgressEvent {
    const place = this.#place(event.host);
    const { domain } = place;
    const internal = this.#staysInside(place, event, event.access === "lookup");
    if (event.url === null) return { ...event, domain, internal };
    const revised = { ...this.classifiedAlone(event), domain, internal };
    // Analysis would only find it to be background again.
    const { site } = this.classifierOf(event.host);
    const isStillBackground = isBackgroundWrite(event) && revised.resource === event.resource && mayBeBackground(revised, site);
    return isStillBackground ? asBackground(revised, site) : revised;
  }

  /** A stored request with the verdict that its method and its URL give, whatever came around it. */
  classifiedAlone(event: EgressEvent): EgressEvent {
    if (event.url === null) return event;
    const wasStripped = event.blindSpot === "stripped_query";
    const { reason, ...request } = this.#classify(
      event.host,
      event.method,
      event.url,
      wasStripped,
      event.details?.call !== undefined,
    );
    return { ...event, ...request, accessReason: reason };
  }
}

/** Runs with log files of their own may have networks of their own too, with the same addresses. */
function connectionOf({ key }: ConnectionPart, identity: RunIdentity | null): number {
  return hash53(identity?.evidence === "flag" || identity?.evidence === "path" ? `${key} ${identity.run}` : key);
}

function detailsOf(record: LogRecord, identity: RunIdentity | null): EventDetails | null {
  const { claimedRun, user } = identity ?? {};
  const { answers, truncated, connection } = record;
  if (!claimedRun && !user && !answers?.length && !truncated && !connection) return null;
  return {
    ...(claimedRun && { claimedRun }),
    ...(user && { user }),
    ...(answers?.length && { answers: answers.map(normaliseHost) }),
    ...(truncated && { truncated }),
    ...(connection && { join: joinStateOf(record, connection) }),
  };
}

function joinStateOf(record: LogRecord, { role, gapMs, observer = "" }: ConnectionPart): JoinState {
  const bytes: ByteCounts = [record.bytesSent, record.bytesReceived];
  const startMs = Math.floor(record.timeMs);
  return {
    role,
    gapMs: Math.min(gapMs, MAX_JOIN_GAP_MS),
    spanMs: [startMs, startMs + (record.durationMs ?? 0)],
    ...(role === "request" ? { own: bytes } : role === "opening" ? { opening: bytes } : { totals: { [observer]: bytes } }),
    ...(role !== "request" && record.decision !== "allowed" && { decision: record.decision }),
  };
}
