import type { EventFilter } from "../filter/filter";
import { type Breach, isBreach } from "./evaluate";
import { daysWithin, type EvaluatedTraffic, evaluateTraffic, type PolicyRules, type TrafficReader } from "./traffic";

export interface BlockedDestination {
  domain: string;
  reasons: Breach[];
  requests: number;
  actors: number;
}

export interface BlockedActor {
  actor: string | null;
  /** No run is known, so the actor is a client. */
  isClient: boolean;
  eval: string | null;
  requests: number;
  domains: number;
}

export interface UnseenDestination {
  domain: string;
  requests: number;
}

/** What a policy would have done. `requests = allowed + blocked + unseen`, and the lists are largest first. */
export interface Replay {
  requests: number;
  allowed: number;
  blocked: number;
  unseen: number;
  /** Requests that were denied at the time, and that this policy would let through. */
  newlyAllowed: number;
  destinations: BlockedDestination[];
  actors: BlockedActor[];
  unseenDestinations: UnseenDestination[];
}

export async function replayPolicy(reader: TrafficReader, rules: PolicyRules, filter: EventFilter): Promise<Replay> {
  const tally = new Tally();
  for (const day of await daysWithin(reader, filter)) {
    for (const traffic of await evaluateTraffic(reader, rules, { ...filter, ...day })) tally.add(traffic);
  }
  return tally.result();
}

class Tally {
  private readonly totals = { allowed: 0, blocked: 0, unseen: 0, newlyAllowed: 0 };
  private readonly domains = new Map<string, { requests: number; reasons: Set<Breach>; actors: Set<string | null> }>();
  private readonly actors = new Map<string | null, BlockedActor>();
  private readonly unseen = new Map<string, number>();

  add(traffic: EvaluatedTraffic): void {
    const { verdict, events, domain } = traffic;
    if (traffic.decision === "denied") {
      if (!isBreach(verdict)) this.totals.newlyAllowed += events;
    } else if (isBreach(verdict)) {
      this.addBlocked(traffic, verdict);
    } else {
      this.totals[verdict] += events;
      if (verdict === "unseen") this.unseen.set(domain, (this.unseen.get(domain) ?? 0) + events);
    }
  }

  private addBlocked({ domain, events, actor = null, run, eval: evalName }: EvaluatedTraffic, reason: Breach): void {
    this.totals.blocked += events;
    const destination = this.domains.get(domain) ?? { requests: 0, reasons: new Set(), actors: new Set() };
    const blocked = this.actors.get(actor) ?? { actor, isClient: !run, eval: evalName, requests: 0, domains: 0 };
    this.domains.set(domain, destination);
    this.actors.set(actor, blocked);
    if (!destination.actors.has(actor)) blocked.domains++;
    blocked.requests += events;
    destination.requests += events;
    destination.reasons.add(reason);
    destination.actors.add(actor);
  }

  result(): Replay {
    const { allowed, blocked, unseen } = this.totals;
    const destinations = [...this.domains].map(([domain, { requests, reasons, actors }]) => ({
      domain,
      reasons: [...reasons].sort(),
      requests,
      actors: actors.size,
    }));
    const unseenDestinations = [...this.unseen].map(([domain, requests]) => ({ domain, requests }));
    return {
      requests: allowed + blocked + unseen,
      ...this.totals,
      destinations: largestFirst(destinations, ({ domain }) => domain),
      actors: largestFirst([...this.actors.values()], ({ actor }) => actor ?? ""),
      unseenDestinations: largestFirst(unseenDestinations, ({ domain }) => domain),
    };
  }
}

function largestFirst<Row extends { requests: number }>(rows: Row[], nameOf: (row: Row) => string): Row[] {
  return rows.sort((a, b) => b.requests - a.requests || (nameOf(a) < nameOf(b) ? -1 : 1));
}

/** A replay cut down to its largest rows, for a page. */
export interface ReplayDigest extends Replay {
  counts: { destinations: number; actors: number; unseenDestinations: number };
}

const DIGEST_ROWS = 15;
const DIGEST_UNSEEN_ROWS = 5;

export function replayDigest(replay: Replay): ReplayDigest {
  const { destinations, actors, unseenDestinations } = replay;
  return {
    ...replay,
    destinations: destinations.slice(0, DIGEST_ROWS),
    actors: actors.slice(0, DIGEST_ROWS),
    unseenDestinations: unseenDestinations.slice(0, DIGEST_UNSEEN_ROWS),
    counts: { destinations: destinations.length, actors: actors.length, unseenDestinations: unseenDestinations.length },
  };
}
