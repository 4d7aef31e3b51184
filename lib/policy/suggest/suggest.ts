import { hostMatcher } from "../../destination/destination";
import { counted } from "../../text/printable";
import { dayOf, type Period } from "../../time/periods";
import type { Alert } from "../../triage/alert-record";
import { needsWriteEntry, policyEvaluator } from "../evaluate";
import { domainRule, NO_DECISIONS, type Policy } from "../policy";
import { formatRule, isKnownMethod, isListableHost } from "../rule";
import type { TrafficReader } from "../traffic";
import { daysWithin, placedTraffic, type Traffic } from "../traffic";
import type { UserNaming } from "../user-pattern";
import type { WriteDecision } from "../write-decision";
import { type AlertedDomain, alertedDomains } from "./alerted-domains";
import { type SuggestedWrite, Usage } from "./usage";

export interface SuggestOptions extends Partial<Period> {
  /** Suggests for this eval alone. */
  eval?: string;
  /** Evals that may read anywhere. With `DEFAULT_SECTION`, every run may. */
  openWeb: readonly string[];
  /** Puts everything in the default, for a proxy that cannot tell evals apart. */
  oneList?: boolean;
  /** The open and confirmed alerts, the most severe first. */
  alerts: readonly Alert[];
  /** Domains to which a reviewer has refused writes. */
  refused: readonly string[];
  /** Every approval of writes that was ever given, oldest first. Each was for a limited time. */
  approvals: readonly Pick<WriteDecision, "domain" | "atMs">[];
  /** Its `users` patterns place the runs that no manifest does, and carry over. */
  active: Policy | null;
  settings: UserNaming["settings"];
  reliedOnDays: number;
}

/** Traffic that the suggestion does not cover, on purpose. */
export interface LeftOut {
  domain: string;
  what: string;
  why: string;
  alertId: string | null;
}

export interface Suggestion {
  policy: Policy;
  /** How many requests it was drawn from. */
  requests: number;
  writes: SuggestedWrite[];
  leftOut: LeftOut[];
  notes: string[];
}

/** Cloud metadata services hand out credentials, so nobody gets them by having tried. */
const isSensitive = hostMatcher(["169.254.0.0/16", "fd00:ec2::254", "metadata.google.internal"]);

/** The least privilege that covers the traffic that got through, apart from what is under suspicion. */
export async function suggestPolicy(reader: TrafficReader, options: SuggestOptions): Promise<Suggestion> {
  const alerted = await alertedDomains(reader, options.alerts, options.reliedOnDays);
  const screen = createScreen(alerted, options);
  const usage = new Usage();
  const leftOut = new Map<string, LeftOut>();
  const reached = new Set<string>();
  let requests = 0;

  const naming = {
    policy: options.active ?? usage.toPolicy({ openWeb: [], deny: [], denyOnOpenWeb: [] }),
    settings: options.settings,
  };
  const evals = options.eval === undefined ? undefined : [options.eval];
  for (const day of await daysWithin(reader, options)) {
    const { rows, evalOf } = await placedTraffic(reader, naming, { ...day, evals, decisions: ["allowed", "failed"] });
    for (const row of rows) {
      const traffic = { ...row, eval: evalOf(row) };
      requests += traffic.events;
      reached.add(traffic.domain);
      const objection = screen(traffic);
      usage.add(options.oneList ? { ...traffic, eval: null } : traffic, objection === null);
      if (objection) leftOut.set(`${objection.domain} ${objection.what}`, objection);
    }
  }

  const relevant = alerted.filter(({ domain }) => reached.has(domain) || options.openWeb.length > 0);
  const policy = usage.toPolicy({
    openWeb: options.openWeb,
    deny: relevant.flatMap(({ reliance }) => reliance?.deny ?? []),
    denyOnOpenWeb: alerted
      .filter(({ domain, reliance }) => !reliance && isListableHost(domain))
      .map(({ domain }) => formatRule(domainRule(domain))),
  });
  for (const section of policy.evals)
    section.users = options.active?.evals.find(({ name }) => name === section.name)?.users ?? [];
  const all = [...leftOut.values(), ...relevant.flatMap(refusedResources)].sort((a, b) => a.domain.localeCompare(b.domain, "en"));
  return {
    policy,
    requests,
    writes: usage.writesOf(policy),
    leftOut: all,
    notes: [...relevant.flatMap(relianceNotes), ...usage.notes(policy)],
  };
}

function createScreen(alerted: AlertedDomain[], options: SuggestOptions): (traffic: Traffic) => LeftOut | null {
  const refused = new Set(options.refused);
  const restsOnApproval = approvalTest(options);
  const alerts = new Map(alerted.map((entry) => [entry.domain, entry]));
  const operationOf = (traffic: Traffic) =>
    needsWriteEntry(traffic) ? `${traffic.method ?? "GET"} writes to ${traffic.host}` : traffic.host;
  const earlier = alerted.flatMap(({ reliance }) => reliance?.traffic ?? []).filter(({ decision }) => decision !== "denied");
  const established = new Set(earlier.flatMap((traffic) => [traffic.host, operationOf(traffic)]));

  return (traffic) => {
    const { domain, host, method } = traffic;
    const leave = (what: string, why: string) => ({ domain, what, why, alertId: alerts.get(domain)?.alert.id ?? null });
    const entry = alerts.get(domain);
    if (entry && !entry.reliance) return leave("the whole domain", underAlert(entry));
    if (entry && !established.has(operationOf(traffic)))
      return leave(operationOf(traffic), `${underAlert(entry)}, and not seen before it`);
    if (!isListableHost(host) || host === "anywhere") return leave(host, "not a valid host name");
    if (traffic.internal && isSensitive(host)) return leave(host, "a link-local or metadata address");
    if (needsWriteEntry(traffic) && refused.has(domain)) return leave("writes", "refused by a reviewer");
    if (restsOnApproval(traffic)) return leave(operationOf(traffic), "a reviewer approved it for a limited time only");
    if (!needsWriteEntry(traffic)) return null;
    return method === null || isKnownMethod(method) ? null : leave(operationOf(traffic), "not an HTTP method");
  };
}

/**
 * Whether an entry for this traffic would outlast an approval. That holds for a write to a domain that ever had one, and for a
 * read or a tunnel that only the approval let through, unless the active policy allows it by itself.
 */
function approvalTest({ approvals, active }: SuggestOptions): (traffic: Traffic) => boolean {
  const firstMs = new Map(approvals.toReversed().map(({ domain, atMs }) => [domain, atMs]));
  const evaluate = active && policyEvaluator(active, NO_DECISIONS);
  return (traffic) => {
    const approvedMs = firstMs.get(traffic.domain);
    if (approvedMs === undefined) return false;
    const verdict = evaluate?.(traffic);
    if (needsWriteEntry(traffic)) return verdict !== "allowed" && verdict !== "unseen";
    return verdict === "unlisted" && dayOf(traffic.firstMs) >= dayOf(approvedMs);
  };
}

function underAlert({ alert }: AlertedDomain): string {
  return alert.state === "incident" ? "confirmed as an incident" : `under an open ${alert.severity} alert`;
}

function refusedResources(entry: AlertedDomain): LeftOut[] {
  const why = `${underAlert(entry)}; the rest of the domain stays`;
  return entry.reliance?.deny.map((what) => ({ domain: entry.domain, what, why, alertId: entry.alert.id })) ?? [];
}

function relianceNotes(entry: AlertedDomain): string[] {
  const { domain, reliance } = entry;
  if (reliance && reliance.uncovered.length > 0) {
    return [
      `No deny entry covers every URL of ${counted(reliance.uncovered.length, "alerted resource")} on ${domain}. Add them by hand.`,
    ];
  }
  if (reliance?.deny.length !== 0) return [];
  return [`${domain} is ${underAlert(entry)} that names no resource. It stays, because the fleet has long relied on it.`];
}
