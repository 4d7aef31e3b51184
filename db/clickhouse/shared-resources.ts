import { resourceHash } from "../../lib/event/packed-events";
import type { EventFilter } from "../../lib/filter/filter";
import { dayOf, mergePeriods, type Period } from "../../lib/time/periods";
import type { Connection } from "./connection";
import { type Day, inBuilds } from "./days";
import { literal } from "./sql";

/** When a shared resource was in use on one day. */
type Use = [resourceHash: number, firstWriteMs: number, domain: string, firstMs: number, lastMs: number, copied: 0 | 1];

/** How to apply a filter's `shared`. */
interface Sharing {
  condition: string;
  /** Outside these it never holds. */
  stretches: Period[];
  /** Whether `written_events` has all the events for which it holds. */
  isCopied: boolean;
}

/** A search that takes longer than this is not repeated for every rebuilt day. */
const SLOW_SEARCH_MS = 250;
/** Its answer then stands this many times as long as it took, so that searching takes a small share of the time. */
const PATIENCE = 10;

interface Search {
  builds: string;
  uses: Promise<Use[]>;
  /** Until then it also serves for later builds. */
  standsUntilMs: number;
}

/**
 * Which resources are shared depends on all of history, so the answer is kept until some day is rebuilt. Where finding it was slow,
 * it is kept a little longer, or a page would search again for each of its questions while another process rebuilds day after day.
 */
export class SharedResources {
  #search: Search | null = null;
  #mayLag = true;

  constructor(private readonly connection: Connection) {}

  /** For the process that rebuilds the days, since it goes on to judge them. */
  neverLag(): void {
    this.#mayLag = false;
  }

  /** The days whose `written_events` lack a shared resource. */
  async daysToCopyAgain(days: readonly Day[]): Promise<Day[]> {
    const lacking = new Set((await this.#uses(days)).flatMap(([, , , firstMs, , copied]) => (copied ? [] : dayOf(firstMs))));
    return days.filter(({ day, frozen }) => lacking.has(day) && !frozen);
  }

  async select(days: readonly Day[], filter: EventFilter): Promise<Sharing> {
    const { fromMs = 0, toMs = Number.POSITIVE_INFINITY } = filter;
    const domains = filter.domains && new Set(filter.domains);
    const wanted = filter.resources && new Set(filter.resources.map(resourceHash));
    const uses = (await this.#uses(days)).filter(
      ([hash, , domain, firstMs, lastMs]) =>
        (wanted?.has(hash) ?? true) && firstMs < toMs && lastMs >= fromMs && (domains?.has(domain) ?? true),
    );
    if (uses.length === 0) return { condition: "0", stretches: [], isCopied: true };
    const firstWrites = new Map(uses.map(([hash, firstWriteMs]) => [hash, firstWriteMs]));
    const [hashes, times] = [[...firstWrites.keys()], [...firstWrites.values()]].map(literal);
    const frozen = new Set(days.flatMap((day) => (day.frozen ? day.day : [])));
    return {
      isCopied: uses.every(([, , , firstMs, , copied]) => copied && !frozen.has(dayOf(firstMs))),
      condition: `time_ms >= transform(resource_hash, CAST(${hashes} AS Array(Int64)), CAST(${times} AS Array(Int64)),
        toInt64(${Number.MAX_SAFE_INTEGER}))`,
      stretches: mergePeriods(uses.map(([, , , firstMs, lastMs]) => ({ fromMs: firstMs, toMs: lastMs + 1 }))),
    };
  }

  /** A page asks several questions at once, and they wait for one search. */
  #uses(days: readonly Day[]): Promise<Use[]> {
    const builds = inBuilds(days);
    const last = this.#search;
    if (last && (last.builds === builds || (this.#mayLag && performance.now() < last.standsUntilMs))) return last.uses;

    const startMs = performance.now();
    const search = { builds, uses: this.#find(builds), standsUntilMs: Number.POSITIVE_INFINITY };
    this.#search = search;
    search.uses.then(
      () => {
        const tookMs = performance.now() - startMs;
        search.standsUntilMs = tookMs > SLOW_SEARCH_MS ? performance.now() + PATIENCE * tookMs : 0;
      },
      () => {
        if (this.#search === search) this.#search = null;
      },
    );
    return search.uses;
  }

  #find(builds: string): Promise<Use[]> {
    const touches = `${this.connection.table("touches")} WHERE ${builds}`;
    const written = `SELECT DISTINCT resource_hash FROM ${touches} AND wrote = 1`;
    const firstWrites = `SELECT resource_hash, min(first_ms) AS write_ms, argMin(actor_hash, first_ms) AS writer_hash
      FROM ${touches} AND wrote = 1 GROUP BY resource_hash`;
    const daily = `SELECT resource_hash, write_ms, domain, min(first_ms) AS from_ms, max(last_ms) AS to_ms,
        max(actor_hash != writer_hash) AS followed, min(copied) AS all_copied
      FROM (SELECT day, resource_hash, actor_hash, domain, first_ms, last_ms, copied FROM ${touches} AND resource_hash GLOBAL IN (${written})) AS touched
      ANY LEFT JOIN (${firstWrites}) AS first_writes USING resource_hash
      WHERE last_ms >= write_ms GROUP BY resource_hash, write_ms, domain, day`;
    return this.connection.server.tuples<Use>(`SELECT resource_hash, write_ms, used.1, used.2, used.3, used.4 FROM (
        SELECT resource_hash, write_ms, groupArray((domain, from_ms, to_ms, all_copied)) AS uses FROM (${daily})
        GROUP BY resource_hash, write_ms HAVING max(followed) = 1)
      ARRAY JOIN uses AS used`);
  }
}
