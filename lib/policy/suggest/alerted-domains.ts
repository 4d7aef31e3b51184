import { distinct, groupBy } from "../../collections";
import { domainOf, normaliseHost } from "../../destination/destination";
import type { EventFilter } from "../../filter/filter";
import { scanAll } from "../../store/scan-all";
import { DAY_MS, dayOf } from "../../time/periods";
import { type Alert, type AlertSignal, activeSignals, INBOX_SEVERITY, isAtLeast } from "../../triage/alert-record";
import { governedTraffic, type Traffic, type TrafficReader } from "../traffic";
import { resourceRules } from "./resource-rules";

const LOOK_BACK_MS = 28 * DAY_MS;
/** Fewer runs than this in a day are stray visits, unless they were all the runs that there were. */
const RUNS_IN_A_DAY_OF_USE = 3;
const HUB_SHARE = 0.5;

/** A domain under an open or confirmed alert. */
export interface AlertedDomain {
  domain: string;
  alert: Pick<Alert, "id" | "state" | "severity">;
  /** Null unless the fleet has long relied on the domain. */
  reliance: Reliance | null;
}

export interface Reliance {
  /** What the fleet did there as a matter of course. */
  traffic: Traffic[];
  /** Entries for the alerted resources. */
  deny: string[];
  /** Alerted resources that those entries do not wholly cover. */
  uncovered: string[];
}

/** `alerts` come with the most severe first. */
export async function alertedDomains(
  reader: TrafficReader,
  alerts: readonly Alert[],
  reliedOnDays: number,
): Promise<AlertedDomain[]> {
  if (alerts.length === 0) return [];
  const named = alerts.flatMap((alert) => alert.domains.map((domain) => ({ domain, alert })));
  const fleetDays = await reader.aggregate({ filter: {}, by: ["dayMs"], measures: ["actors"] });
  const fleet = new Map(fleetDays.map(({ dayMs, actors }) => [dayMs, actors]));

  const found: AlertedDomain[] = [];
  for (const [domain, mentions] of groupBy(named, (mention) => mention.domain)) {
    const signals = mentions.flatMap(({ alert }) => signalsThatMatter(alert));
    const habit = await habitOn(reader, domain, signals, fleet, reliedOnDays);
    const reliance = habit && {
      traffic: (await governedTraffic(reader, habit)).filter(wentTo(domain)),
      ...(await denyEntries(reader, domain, signals)),
    };
    if (mentions[0]) found.push({ ...mentions[0], reliance });
  }
  return found;
}

/** A policy is about the hop, and the filter `domains` also gives what reached a domain through a relay. */
const wentTo = (domain: string) => (row: { domain: string }) => row.domain === domain;

/** A low signal, such as the first of a service's daily uploads, says nothing of when the trouble began or where it lies. */
function signalsThatMatter(alert: Alert): AlertSignal[] {
  const serious = activeSignals(alert).filter(({ severity }) => isAtLeast(severity, INBOX_SEVERITY));
  return serious.length > 0 ? serious : alert.signals;
}

function startOfEvidence(signals: AlertSignal[]): number {
  return signals.length > 0 ? DAY_MS * dayOf(Math.min(...signals.map(({ sinceMs }) => sinceMs))) : 0;
}

/** Selects the traffic that shows the fleet to rely on a domain, if any does. `fleet` has each day's runs. */
async function habitOn(
  reader: TrafficReader,
  domain: string,
  signals: AlertSignal[],
  fleet: Map<number, number>,
  daysNeeded: number,
): Promise<EventFilter | null> {
  // Use that grows slowly would pass for reliance, but it is what `dormant_hot` reports.
  if (signals.length === 0 || signals.some(({ kind }) => kind === "dormant_hot")) return null;
  const domains = [domain];
  const measures = ["actors", "requests", "likelyWrites"] as const;
  const days = (await reader.aggregate({ filter: { domains }, by: ["dayMs", "domain"], measures, orderBy: { key: "dayMs" } }))
    .filter((day) => wentTo(domain)(day) && day.requests > 0)
    .map((day) => ({ ...day, fleetActors: fleet.get(day.dayMs) ?? 1 }));

  const toMs = startOfEvidence(signals);
  const fromMs = toMs - LOOK_BACK_MS;
  const before = days.filter(({ dayMs }) => dayMs >= fromMs && dayMs < toMs);
  const daysOfUse = before.filter(({ actors, fleetActors }) => actors >= Math.min(RUNS_IN_A_DAY_OF_USE, fleetActors));
  if (daysOfUse.length >= daysNeeded) return { domains, fromMs, toMs };

  // An alert from the first days of the logs has no time before it, and must not cost the fleet its model API for good.
  const firstMs = Math.min(...fleet.keys());
  const hubDays = days.filter(({ actors, fleetActors }) => actors >= HUB_SHARE * fleetActors);
  const wasAlwaysAHub = hubDays[0]?.dayMs === firstMs && hubDays.length >= daysNeeded;
  const isBoard = days.some(({ likelyWrites }) => likelyWrites > 0);
  return wasAlwaysAHub && !isBoard ? { domains, fromMs: firstMs, toMs: firstMs + daysNeeded * DAY_MS } : null;
}

async function denyEntries(reader: TrafficReader, domain: string, signals: AlertSignal[]) {
  const isHere = (resource: string) => domainOf(normaliseHost(resource.replace(/[/?].*/s, ""))) === domain;
  const resources = distinct(signals.flatMap((signal) => signal.resources)).filter(isHere);
  const filter = { domains: [domain], resources, fromMs: startOfEvidence(signals) };
  const events = groupBy(
    resources.length > 0 ? (await scanAll(reader, filter)).filter(wentTo(domain)) : [],
    ({ resource }) => resource,
  );
  const rules = resources.map((resource) => ({ resource, ...resourceRules(resource, events.get(resource) ?? []) }));
  return {
    deny: distinct(rules.flatMap(({ entries }) => entries)).sort(),
    uncovered: rules.filter(({ complete }) => !complete).map(({ resource }) => resource),
  };
}
