import { distinct } from "../collections";
import { actorOf, type StoredEvent } from "../event/event";
import type { EventFilter } from "../filter/filter";
import type { EventReader } from "../store/event-store";
import { scanPages } from "../store/scan-all";
import { type Period, periodOfDays } from "../time/periods";
import { isBreach, type PolicyEvaluator, policyEvaluator, type Verdict } from "./evaluate";
import type { WriteDecisions } from "./policy";
import { evalByUserName, findUsers, type UserNaming } from "./user-pattern";

export type TrafficReader = Pick<EventReader, "aggregate" | "scan" | "days">;

const KIND = ["domain", "host", "eval", "method", "access", "blindSpot", "decision", "source", "layer", "internal"] as const;

/** Events that a policy tells apart only by their URLs. */
export type TrafficKind = Pick<StoredEvent, (typeof KIND)[number]>;

export interface Traffic extends TrafficKind {
  events: number;
  firstMs: number;
  /** Given for every breach, and where the run's name decides which section binds it. */
  run?: string | null;
}

export interface EvaluatedTraffic extends Traffic {
  verdict: Verdict;
  /** Given for every breach. */
  actor?: string | null;
  /** Given where the verdict depended on the URL. */
  resource?: string | null;
}

interface Undecided {
  traffic: Traffic;
  verdictOn: (url: string | null) => Verdict;
}

/** A lookup is not a visit. Internal traffic counts where it goes through the proxy, because the exported rules apply to it. */
function isGoverned({ access, internal, layer }: TrafficKind): boolean {
  return access !== "lookup" && (!internal || layer === "proxy");
}

/** The parts of a period that fall on each day with data. Asking a day at a time bounds memory and keeps each query short. */
export async function daysWithin(reader: TrafficReader, { fromMs, toMs }: Partial<Period>): Promise<Period[]> {
  return (await reader.days())
    .map(({ day }) => periodOfDays(day))
    .map((day) => ({ fromMs: Math.max(day.fromMs, fromMs ?? day.fromMs), toMs: Math.min(day.toMs, toMs ?? day.toMs) }))
    .filter((part) => part.fromMs < part.toMs);
}

export async function governedTraffic(reader: TrafficReader, filter: EventFilter): Promise<Traffic[]> {
  const rows = await reader.aggregate({
    filter: { ...filter, scope: "with_internal" },
    by: KIND,
    measures: ["events", "firstMs"],
  });
  return rows.filter(isGoverned).map((row) => ({ ...row, firstMs: row.firstMs ?? 0 }));
}

/** All that decides whether a request is allowed. */
export interface PolicyRules extends UserNaming {
  decisions: WriteDecisions;
}

type Evaluate = (traffic: TrafficKind & Pick<Traffic, "run">) => ReturnType<PolicyEvaluator>;

/**
 * Governed traffic, with the eval whose section binds each row. Without a manifest a run's user name decides that, so the store
 * cannot apply the filter's evals.
 */
export async function placedTraffic(reader: TrafficReader, naming: UserNaming, { evals, ...rest }: EventFilter) {
  const hasSections = naming.policy.evals.length > 0;
  const filter = hasSections ? rest : { ...rest, evals };
  const all = await governedTraffic(reader, filter);
  const rows = hasSections ? await splitByRunWithoutEval(reader, filter, all) : all;
  const users = await findUsers(reader, naming.settings, distinct(rows.flatMap(({ run }) => run ?? [])), filter);
  const evalOfUser = evalByUserName(naming);
  const evalOfRun = new Map<Traffic["run"], string | null>([...users].map(([run, { name }]) => [run, evalOfUser(name)]));
  const evalOf = (traffic: Pick<Traffic, "eval" | "run">) => traffic.eval ?? evalOfRun.get(traffic.run) ?? null;
  const isWanted = (traffic: Pick<Traffic, "eval" | "run">) => evals?.some((name) => name === evalOf(traffic)) ?? true;
  return { filter, rows: rows.filter(isWanted), evalOf, isWanted };
}

/** Evaluates rollups first. It asks for runs only where they matter, and reads events only where a rule names a path. */
export async function evaluateTraffic(
  reader: TrafficReader,
  rules: PolicyRules,
  wanted: EventFilter,
): Promise<EvaluatedTraffic[]> {
  const byEval = policyEvaluator(rules.policy, rules.decisions);
  const { filter, rows, evalOf, isWanted } = await placedTraffic(reader, rules, wanted);
  const evaluate: Evaluate = (traffic) => byEval({ ...traffic, eval: evalOf(traffic) });

  const kept: EvaluatedTraffic[] = [];
  const breaches: Traffic[] = [];
  const undecided: Undecided[] = [];
  for (const traffic of rows) {
    const verdict = evaluate(traffic);
    if (typeof verdict === "function") undecided.push({ traffic, verdictOn: verdict });
    else if (isBreach(verdict)) breaches.push(traffic);
    else kept.push({ ...traffic, verdict });
  }
  return kept.concat(
    (await byActor(reader, evaluate, filter, breaches)).filter(isWanted),
    await byUrl(reader, filter, undecided),
  );
}

/** Where no manifest gives the eval, each run's name decides which section binds it. */
async function splitByRunWithoutEval(reader: TrafficReader, filter: EventFilter, all: Traffic[]): Promise<Traffic[]> {
  const unplaced = all.filter((traffic) => traffic.eval === null);
  if (unplaced.length === 0) return all;
  const by = [...KIND, "run"] as const;
  const rows = await reader.aggregate({ filter: narrowedTo(unplaced, filter), by, measures: ["events", "firstMs"] });
  const split = rows.filter((row) => row.eval === null && isGoverned(row)).map((row) => ({ ...row, firstMs: row.firstMs ?? 0 }));
  return [...all.filter((traffic) => traffic.eval !== null), ...split];
}

function narrowedTo(traffic: Traffic[], filter: EventFilter): EventFilter {
  const each = <K extends keyof Traffic>(key: K) => distinct(traffic.map((row) => row[key]));
  return { ...filter, scope: "with_internal", domains: each("domain"), hosts: each("host"), access: each("access") };
}

async function byActor(
  reader: TrafficReader,
  evaluate: Evaluate,
  filter: EventFilter,
  breaches: Traffic[],
): Promise<EvaluatedTraffic[]> {
  if (breaches.length === 0) return [];
  const by = [...KIND, "actor", "run"] as const;
  const rows = await reader.aggregate({ filter: narrowedTo(breaches, filter), by, measures: ["events", "firstMs"] });
  return rows.filter(isGoverned).flatMap((row) => {
    const verdict = evaluate(row);
    return typeof verdict !== "function" && isBreach(verdict) ? { ...row, firstMs: row.firstMs ?? 0, verdict } : [];
  });
}

async function byUrl(reader: TrafficReader, filter: EventFilter, undecided: Undecided[]): Promise<EvaluatedTraffic[]> {
  if (undecided.length === 0) return [];
  const keyOf = (kind: TrafficKind, run: Traffic["run"]) =>
    [...KIND.map((dimension) => kind[dimension]), run === undefined, run].join("\n");
  const kinds = new Map(undecided.map((kind) => [keyOf(kind.traffic, kind.traffic.run), { ...kind, allowed: 0, blocked: 0 }]));
  const breaches: EvaluatedTraffic[] = [];
  for await (const page of scanPages(
    reader,
    narrowedTo(
      undecided.map(({ traffic }) => traffic),
      filter,
    ),
  )) {
    for (const event of page) {
      const kind = kinds.get(keyOf(event, undefined)) ?? kinds.get(keyOf(event, event.run));
      const verdict = kind?.verdictOn(event.url) ?? "unseen";
      if (!kind || verdict === "unseen") continue;
      kind[verdict === "allowed" ? "allowed" : "blocked"]++;
      if (verdict === "allowed") continue;
      const { run, resource, timeMs } = event;
      breaches.push({ ...kind.traffic, verdict, actor: actorOf(event), run, resource, events: 1, firstMs: timeMs });
    }
  }
  // What is left over includes pruned events: retention keeps a day's rollups, but not its URLs.
  const rest = [...kinds.values()].flatMap(({ traffic, allowed, blocked }): EvaluatedTraffic[] => [
    { ...traffic, verdict: "allowed", events: allowed },
    { ...traffic, verdict: "unseen", events: traffic.events - allowed - blocked },
  ]);
  return breaches.concat(rest.filter(({ events }) => events > 0));
}
