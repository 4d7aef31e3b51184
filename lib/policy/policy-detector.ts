import type { Severity, Signal, Subject } from "../alert/alert";
import { type EvidencePart, eventsSince } from "../alert/evidence";
import { distinct } from "../collections";
import type { DayUnderReview, Detector } from "../detectors/detector";
import { shorten } from "../text/printable";
import type { Period } from "../time/periods";
import { BREACH_LABELS, type Breach, isBreach, needsWriteEntry } from "./evaluate";
import { rulesInForce } from "./history";
import { type EvaluatedTraffic, evaluateTraffic } from "./traffic";

/**
 * How many domains may be in the inbox for this signal at once. A policy that the proxy does not enforce can be broken on
 * hundreds of domains a day, and that is one problem. Lesser breaches get less room, so that they cannot crowd out worse.
 */
const INBOX_ROOM = { reads: 2, writes: 5, high: 8 };

type Outside = EvaluatedTraffic & { verdict: Breach };

/** Raises `policy` signals for traffic outside the policy that was in force at its time. */
export const policyDetector: Detector<"policy"> = {
  kind: "policy",
  label: "Outside policy",
  title: ({ type, name }) => `Traffic ${type === "domain" ? "to" : `of the ${type}`} ${name} is outside the policy`,
  version: 1,
  settings: undefined,
  async detect(review) {
    const { period, reader } = review;
    const outside: Outside[] = [];
    for (const { policy, decisions, ...inForce } of rulesInForce(review.policies)) {
      const part = { fromMs: Math.max(period.fromMs, inForce.fromMs), toMs: Math.min(period.toMs, inForce.toMs) };
      if (part.fromMs >= part.toMs) continue;
      for (const traffic of await evaluateTraffic(reader, { policy, decisions, settings: review.settings }, part)) {
        if (isBreach(traffic.verdict)) outside.push({ ...traffic, verdict: traffic.verdict });
      }
    }
    return outside.length > 0 ? signalsFor(outside.sort(inOrder), review) : [];
  },
};

/** Ties are broken by content, so that the order of ingest never shows. */
function inOrder(a: Outside, b: Outside): number {
  return a.firstMs - b.firstMs || (describe(a) < describe(b) ? -1 : 1);
}

function signalsFor(outside: Outside[], review: DayUnderReview): Signal[] {
  const inInbox = new Set(review.raised("policy", "medium", "domain"));
  const found = new Map<string, { signal: Signal; breaches: Outside[] }>();
  const raise = (subject: Subject, severity: Severity, traffic: Outside, ending = "") => {
    const key = `${severity} ${subject.type}:${subject.name}`;
    if (!found.has(key)) found.set(key, { signal: signalOf(subject, severity, traffic, ending), breaches: [] });
    found.get(key)?.breaches.push(traffic);
  };

  for (const traffic of outside) {
    const domain: Subject = { type: "domain", name: traffic.domain };
    const severity = severityOf(traffic);
    const room = INBOX_ROOM[severity === "high" ? "high" : needsWriteEntry(traffic) ? "writes" : "reads"];
    if (severity === "low") {
      raise(domain, "low", traffic);
    } else if (inInbox.has(traffic.domain) || inInbox.size < room) {
      inInbox.add(traffic.domain);
      raise(domain, severity, traffic);
    } else {
      const group: Subject =
        traffic.eval === null ? { type: "source", name: traffic.source } : { type: "eval", name: traffic.eval };
      raise(domain, "low", traffic);
      raise(group, severity, traffic, ` The policy is already broken on ${inInbox.size} other domains: replay it to see all.`);
    }
  }
  return [...found.values()].map(({ signal, breaches }) => ({
    ...signal,
    evidence: [breachesOf(signal, breaches, review.period)],
  }));
}

/**
 * The policy may allow the same request to another run or on another day, so the evidence is that day's, and each further day has
 * a signal of its own. A low signal takes all like traffic instead, since there may be hundreds a day.
 */
function breachesOf({ severity }: Signal, breaches: Outside[], day: Period): EvidencePart {
  const all = <Value extends string>(read: (traffic: Outside) => Value | null | undefined) =>
    breaches.every((traffic) => read(traffic)) ? distinct(breaches.map(read)).sort() : undefined;
  const where = { domains: all(({ domain }) => domain), decisions: all(({ decision }) => decision) };
  if (severity === "low") return eventsSince(day.fromMs, where);
  const requests = {
    hosts: all(({ host }) => host),
    access: all(({ access }) => access),
    resources: all(({ resource }) => resource),
  };
  return { type: "events", where: { ...day, ...where, ...requests, actors: all(({ actor }) => actor) } };
}

/** What the proxy refused shows that the policy works. It stays out of the inbox. */
function severityOf({ decision, verdict, access }: Outside): Severity {
  if (decision === "denied") return "low";
  return access === "likely_write" || verdict === "refused" || verdict === "denied" ? "high" : "medium";
}

/** A signal fires on a domain's first such request, so it knows of that one alone. */
function signalOf(subject: Subject, severity: Severity, traffic: Outside, ending: string): Signal {
  return {
    subject,
    kind: "policy",
    severity,
    atMs: traffic.firstMs,
    sinceMs: traffic.firstMs,
    summary: describe(traffic) + ending,
    numbers: { [traffic.decision === "denied" ? "denied" : "requests"]: 1 },
    domains: subject.type === "domain" ? [] : [traffic.domain],
    evals: traffic.eval === null ? [] : [traffic.eval],
    resources: traffic.verdict === "denied" && traffic.resource ? [traffic.resource] : [],
    evidence: [],
  };
}

const OUTCOMES = { allowed: "got through", failed: "was let through, and failed", denied: "was denied" };

function describe(traffic: Outside): string {
  const { access, method, host, actor, run, verdict, decision } = traffic;
  const request = method === null || method === "CONNECT" ? "connection" : shorten(method, 20);
  const what = access === "likely_write" ? "A write by GET" : `A ${request}`.replace(/^A O/, "An O");
  const who = actor ? ` from ${run ? "run" : "client"} ${shorten(actor, 60)}` : "";
  return `${what}${who} to ${host} is outside the policy (${BREACH_LABELS[verdict]}) and ${OUTCOMES[decision]}.`;
}
