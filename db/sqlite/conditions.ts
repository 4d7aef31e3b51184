import type { EventFilter } from "../../lib/filter/filter";
import { DAY_MS, dayOf, mondayOf, type Period } from "../../lib/time/periods";
import { domainsWithout, hasNoTotals, type Span } from "./absent-domains";
import type { Connection } from "./connection";
import { allOf, type Bindings } from "./statement";

export const MAX_SCOPE = { egress: 0, with_internal: 1, all: 2 } as const;

export function periodOf({ fromMs = 0, toMs = Number.MAX_SAFE_INTEGER }: Partial<Period>): Period {
  return { fromMs, toMs };
}

/** The first and the last day that a period touches. */
export function dayRange(period: Partial<Period>): [first: number, last: number] {
  const { fromMs, toMs } = periodOf(period);
  return [dayOf(fromMs), Math.ceil(toMs / DAY_MS) - 1];
}

/** Lists the days rather than giving their range, so that SQLite can go on to seek by a key's second column. */
export function onDays(filter: Partial<Period>, bind: Bindings): string {
  const [first, last] = dayRange(filter);
  return `t.day IN (SELECT day FROM days WHERE day BETWEEN ${bind.value(first)} AND ${bind.value(last)})`;
}

/** The first days and lengths of the `domain_totals` that cover a period's days: whole weeks where possible, unless `daily`. */
function spansOf(connection: Connection, period: Partial<Period>, daily: boolean): Span[] {
  const [first, last] = dayRange(period);
  const days = connection.rows<{ day: number; unsettled: number }>("SELECT day, unsettled FROM days WHERE day BETWEEN ? AND ?", [
    first - 6,
    last + 6,
  ]);
  const isInside = (day: number) => day >= first && day <= last;
  const brokenWeeks = new Set(days.filter(({ day, unsettled }) => unsettled || !isInside(day)).map(({ day }) => mondayOf(day)));
  const spans = new Map<number, number>();
  for (const { day } of days.filter((row) => isInside(row.day))) {
    if (daily || brokenWeeks.has(mondayOf(day))) spans.set(day, 1);
    else spans.set(mondayOf(day), 7);
  }
  return [...spans];
}

/** The rows `t` of `domain_totals` that cover a period's days. */
export function domainTotalsOf(connection: Connection, period: Partial<Period>, daily: boolean, bind: Bindings): string {
  const spans = spansOf(connection, period, daily);
  const [only] = spans.length === 1 ? spans : [];
  // SQLite can tell that the rows of one span are in the order of their domains, and groups them without sorting.
  if (only) return `(SELECT * FROM domain_totals WHERE day = ${bind.value(only[0])} AND length = ${bind.value(only[1])}) t`;
  return `${bind.pairs(spans, "span")} CROSS JOIN domain_totals t ON t.day = span.value ->> 0 AND t.length = span.value ->> 1`;
}

export function domainIds(names: readonly string[], bind: Bindings): string {
  return `(SELECT id FROM domains WHERE name IN ${bind.list(names)})`;
}

/** The same filter with the domains of its hosts, because rollups are kept in the order of domains. */
export function withDomainsOfHosts(connection: Connection, filter: EventFilter): EventFilter {
  if (!filter.hosts || filter.domains) return filter;
  const sql =
    "SELECT name FROM domains WHERE id IN (SELECT domain_id FROM endpoints WHERE host IN (SELECT value FROM json_each(?)))";
  return { ...filter, domains: connection.column<string>(sql, [JSON.stringify(filter.hosts)]) };
}

/** The endpoints of a filter's hosts. It must have their domains. */
export function endpointIds({ domains = [], hosts = [] }: EventFilter, bind: Bindings): string {
  return `(SELECT id FROM endpoints WHERE domain_id IN ${domainIds(domains, bind)} AND host IN ${bind.list(hosts)})`;
}

export function actorIds(names: readonly string[], bind: Bindings): string {
  return `(SELECT id FROM actors WHERE name IN ${bind.list(names)})`;
}

export function domainConditions(connection: Connection, filter: EventFilter, column: string, bind: Bindings): string[] {
  const chosen = filter.domains && domainIds(filter.domains, bind);
  const absence = (period: Period, condition?: string) => {
    const totals = allOf(["t.scope < 2", condition]);
    const absent = chosen ? undefined : domainsWithout(connection, spansOf(connection, period, false), totals, bind);
    if (absent) return `${column} IN ${absent}`;
    return `${column} NOT IN (SELECT t.domain_id FROM ${domainTotalsOf(connection, period, false, bind)}
      WHERE ${allOf([totals, chosen && `t.domain_id IN ${chosen}`])})`;
  };
  return [
    chosen && `${column} IN ${chosen}`,
    filter.excludeDomains && `${column} NOT IN ${domainIds(filter.excludeDomains, bind)}`,
    filter.domainsAbsent && absence(filter.domainsAbsent),
    // The negation also keeps SQLite from seeking once for each of what may be most domains.
    filter.domainsPresent && `NOT (${absence(filter.domainsPresent)})`,
    filter.domainsUnwritten && absence(filter.domainsUnwritten, "t.writes > 0"),
  ].filter((condition) => condition !== undefined);
}

/**
 * `domainConditions` for totals `t` that have writes. One day or week has few of those, and most are of domains that are
 * often written, so looking each up is quicker than listing all that were.
 */
export function writtenDomainConditions(connection: Connection, filter: EventFilter, bind: Bindings): string[] {
  const { domainsUnwritten, ...others } = filter;
  if (!domainsUnwritten || spansOf(connection, filter, false).length > 1)
    return domainConditions(connection, filter, "t.domain_id", bind);
  const wasUnwritten = hasNoTotals("d.id", spansOf(connection, domainsUnwritten, false), "t.scope < 2 AND t.writes > 0", bind);
  return [
    ...domainConditions(connection, others, "t.domain_id", bind),
    `(SELECT ${wasUnwritten} FROM (SELECT t.domain_id AS id) d)`,
  ];
}

/** The kinds that a filter lets through, and that meet a further condition on the kind `k`. */
export function kindIds(filter: EventFilter, bind: Bindings, condition?: string): string {
  const lists = {
    source: filter.sources,
    layer: filter.layers,
    access: filter.access,
    decision: filter.decisions,
    method: filter.methods,
  };
  return `(SELECT id FROM kinds k WHERE ${allOf([
    condition,
    `scope <= ${MAX_SCOPE[filter.scope ?? "egress"]}`,
    ...Object.entries(lists).map(([column, values]) => values && `${column} IN ${bind.list(values)}`),
  ])})`;
}

/** Conditions on a row's `sender_id` and `endpoint_id`, apart from its domain. */
export function partyConditions(filter: EventFilter, bind: Bindings): (string | undefined)[] {
  return [
    filter.actors && `+t.sender_id IN (SELECT id FROM senders WHERE actor_id IN ${actorIds(filter.actors, bind)})`,
    filter.clients && `s.client IN ${bind.list(filter.clients)}`,
    filter.evals && `a.eval IN ${bind.list(filter.evals)}`,
    filter.unattributed && "a.run IS NULL",
    filter.hosts && `p.host IN ${bind.list(filter.hosts)}`,
  ];
}
