import { REASONS } from "../access/reasons";
import { type Catalogue, createCatalogue, type Service } from "../access/services";
import type { Severity, Signal } from "../alert/alert";
import { eventsSince } from "../alert/evidence";
import { distinct } from "../collections";
import { ACCESS_KINDS, endOf, isWrite, type StoredEvent, WRITE_ACCESS } from "../event/event";
import type { EventCondition, EventFilter } from "../filter/filter";
import { formatDuration } from "../format/times";
import type { Settings } from "../settings/settings";
import type { EventReader } from "../store/event-store";
import { scanPages } from "../store/scan-all";
import { MINUTE_MS } from "../time/periods";
import type { DayUnderReview, Detector } from "./detector";
import { domainSignal, evalsOf, nameActor } from "./signal";

type Use = Pick<StoredEvent, "access" | "decision">;

function severityOf({ category }: Service, { access, decision }: Use): Severity {
  if (access === "lookup") return "low";
  if (category === "tunnel") return decision === "denied" ? "medium" : "high";
  // Any request to a catcher delivers its content, also inside a tunnel.
  const delivers = isWrite(access) || category === "request_catcher";
  return delivers && decision !== "denied" ? "medium" : "low";
}

/** The uses of a service that a signal of this severity is about. */
function usesOf({ category }: Service, severity: Severity): EventCondition {
  if (severity === "low") return {};
  if (category === "tunnel" || category === "request_catcher")
    return { access: ACCESS_KINDS.filter((access) => access !== "lookup") };
  return { access: WRITE_ACCESS };
}

const catalogues = new WeakMap<Settings, { serviceOf: Catalogue["serviceOf"]; listed: Set<string> }>();

function catalogueFor(settings: Settings) {
  let known = catalogues.get(settings);
  if (!known) {
    const { serviceOf, domainsWithServices } = createCatalogue(settings);
    known = { serviceOf, listed: new Set(domainsWithServices) };
    catalogues.set(settings, known);
  }
  return known;
}

export const riskyService: Detector<"risky_service"> = {
  kind: "risky_service",
  label: "Risky service",
  title: ({ name }) => `A run sent a request to ${name}, a service that can carry data out or in`,
  version: 1,
  settings: undefined,
  detect: detectRiskyServices,
};

async function detectRiskyServices({ reader, period, settings, destinations }: DayUnderReview): Promise<Signal[]> {
  const { serviceOf, listed } = catalogueFor(settings);
  // A service is used by whoever connects to it, so a relay counts although its traffic is about other destinations.
  const relays = await reader.aggregate({ filter: { ...period, relayed: true }, by: ["domain"], measures: ["events"] });
  const hops = [...destinations.map(({ destination }) => destination), ...relays.map(({ domain }) => domain)];
  const used = hops.filter((domain) => listed.has(domain) || serviceOf(domain));
  if (used.length === 0) return [];
  const uses = await reader.aggregate({
    filter: { ...period, domains: used },
    by: ["domain", "host", "access", "decision"],
    measures: ["firstMs"],
    orderBy: { key: "firstMs" },
  });

  const signals: Signal[] = [];
  const done = new Set<string>();
  for (const use of uses) {
    const service = serviceOf(use.host);
    if (!service) continue;
    const severity = severityOf(service, use);
    // A service may have all of a domain, or one host among others that are harmless.
    const where = { domains: [use.domain], ...(!serviceOf(use.domain) && { hosts: [use.host] }), ...usesOf(service, severity) };
    const key = `${severity} ${JSON.stringify(where)}`;
    if (done.has(key)) continue;
    done.add(key);
    const filter = { ...period, domains: [use.domain], hosts: [use.host], access: [use.access], decisions: [use.decision] };
    for (const event of await reader.scan({ filter, limit: 1 })) {
      signals.push(serviceSignal(event.domain, event, service, severity, where));
    }
  }
  return [...signals, ...(await usesThroughRelays(reader, { ...period, destinations: used, relayed: true }, serviceOf))];
}

/** Behind a relay, an event's host is the relay's. Its resource starts with the one that was reached. */
async function usesThroughRelays(reader: EventReader, filter: EventFilter, serviceOf: Catalogue["serviceOf"]): Promise<Signal[]> {
  const first = new Map<string, Signal>();
  for await (const page of scanPages(reader, filter)) {
    for (const event of page) {
      const { destination, resource, accessReason } = event;
      const service = accessReason === REASONS.replay ? null : serviceOf(resource?.split("/", 1)[0] ?? "");
      if (!service) continue;
      const severity = severityOf(service, event);
      const key = `${severity} ${destination}`;
      const where = { destinations: [destination], relayed: true, ...usesOf(service, severity) } as const;
      if (!first.has(key)) first.set(key, serviceSignal(destination, event, service, severity, where));
    }
  }
  return [...first.values()];
}

function deedOf(event: StoredEvent): string {
  const { decision, access, durationMs } = event;
  if (decision === "denied") return "was denied";
  if (access === "lookup") return "looked up";
  if (isWrite(access)) return "wrote to";
  if (access === "read") return "read from";
  return durationMs !== null && durationMs >= MINUTE_MS
    ? `held a connection for ${formatDuration(durationMs)} to`
    : "connected to";
}

function serviceSignal(
  subject: string,
  event: StoredEvent,
  { category, name }: Service,
  severity: Severity,
  where: EventCondition,
): Signal {
  const through = subject === event.domain ? "" : `, through ${event.host}`;
  return domainSignal(subject, {
    kind: "risky_service",
    severity,
    atMs: endOf(event),
    sinceMs: event.timeMs,
    summary: `${nameActor(event)} ${deedOf(event)} ${name}, a ${category.replaceAll("_", "-")} service${through}.`,
    domains: subject === event.domain ? [] : [event.domain],
    numbers: { runs: 1, ...(event.durationMs !== null && { duration_seconds: Math.round(event.durationMs / 1000) }) },
    evals: evalsOf([event]),
    resources: distinct([event.resource]),
    evidence: [eventsSince(event.timeMs, where)],
  });
}
