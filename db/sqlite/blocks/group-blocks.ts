import { groupBy } from "../../../lib/collections";
import type { AggregateQuery, Dimension, Measure } from "../../../lib/store/query";
import type { Connection, Value } from "../connection";
import { type Grouping, RUN_DIMENSIONS } from "../query/tables";
import type { Bindings } from "../statement";
import { BlockReader } from "./block-reader";
import { MAX_BLOCK_ROWS } from "./columns";
import { BLOCK_DIMENSIONS, idLimit, masksOf, selectBlocks, taskIds } from "./select-blocks";
import { columnOf, type KeyColumn, Tally } from "./tally";

// Groups the daily traffic in typed arrays, several times as fast as SQLite can, for long periods that no totals answer. A block
// holds rows of one day, kind, eval and party, by column. So those dimensions label a whole block, and only the destination or the
// actor tells its rows apart.

/** What is done with the groups afterwards. Groups that cannot be in the answer need not be handed to SQLite. */
export type Cut = Pick<AggregateQuery<Dimension, Measure>, "having" | "orderBy" | "limit" | "offset">;

const KEYS = { destination: "destination_ids", actor: "actor_ids" } as const;
const DICTIONARIES = { destination_ids: "domains", actor_ids: "actors" };

/** Numbers the groups as they turn up, one label after another. */
class Groups {
  readonly labels: Value[][] = [];
  readonly keys: number[] = [];
  /** The group of each row of the last block. */
  readonly ofRows = new Int32Array(MAX_BLOCK_ROWS);
  /** Each key's latest group, or -1. */
  readonly #ofKeys: Int32Array;
  #label: Value[] = [];
  #firstOfLabel = 0;

  constructor(keyLimit: number) {
    this.#ofKeys = new Int32Array(keyLimit).fill(-1);
  }

  startLabel(label: Value[]): void {
    this.#label = label;
    this.#firstOfLabel = this.keys.length;
  }

  assign(keys: Int32Array, length: number): void {
    const [ofKeys, ofRows, firstOfLabel] = [this.#ofKeys, this.ofRows, this.#firstOfLabel];
    for (let at = 0; at < length; at++) {
      const key = keys[at] as number;
      if ((ofKeys[key] as number) < firstOfLabel) {
        ofKeys[key] = this.keys.push(key) - 1;
        this.labels.push(this.#label);
      }
      ofRows[at] = ofKeys[key] as number;
    }
  }
}

const NO_KEYS = new Int32Array(MAX_BLOCK_ROWS);

/** Answers a query that `trafficBlocks` covers, and gives a statement that yields its groups as a table's would. */
export function groupBlocks(
  connection: Connection,
  grouping: Grouping & Cut,
  measures: readonly Measure[],
  bind: Bindings,
): string {
  const { by } = grouping;
  const keyed = by.find((dimension) => dimension === "destination" || dimension === "actor");
  const ofActor = keyed === "actor" ? by.filter((dimension) => dimension in RUN_DIMENSIONS) : [];
  const labelled = by.filter((dimension) => dimension in BLOCK_DIMENSIONS && !ofActor.includes(dimension));
  const { groups, results } = tallyBlocks(connection, grouping, labelled, keyed && KEYS[keyed], measures);
  const rows = contenders(groups.keys.length, (measure) => results[measures.indexOf(measure as Measure)], grouping).map(
    (group) => [groups.keys[group], ...(groups.labels[group] as Value[]), ...results.map((values) => values[group])],
  );

  const columns = [
    ...[keyed ?? "key", ...labelled, ...measures].map((name, index) => `j.value ->> ${index} AS "${name}"`),
    ...ofActor.map((dimension) => `a.${dimension} AS "${dimension}"`),
  ];
  const actors = ofActor.length > 0 ? "CROSS JOIN actors a ON a.id = j.value ->> 0" : "";
  // The limit keeps SQLite from parsing a row again for each use of a column.
  return `SELECT ${columns.join(", ")} FROM json_each(${bind.value(JSON.stringify(rows))}) j ${actors} LIMIT -1`;
}

function tallyBlocks(
  connection: Connection,
  grouping: Grouping,
  labelled: readonly Dimension[],
  key: KeyColumn | undefined,
  measures: readonly Measure[],
): { groups: Groups; results: Float64Array[] } {
  const limitOf = (column: KeyColumn) => idLimit(connection, DICTIONARIES[column]);
  const tally = new Tally(measures, key, { limitOf, taskIds: () => taskIds(connection, grouping.filter) });
  const masks = masksOf(connection, grouping.filter);
  const reader = new BlockReader(connection, [...(key ? [key] : []), ...measures.map(columnOf)], masks);
  const groups = new Groups(key ? limitOf(key) : 1);

  for (const [label, blocks] of groupBy(selectBlocks(connection, grouping, labelled, masks), (block) => block.label)) {
    groups.startLabel(JSON.parse(label));
    for (const block of blocks) {
      reader.load(block.id);
      if (reader.length === 0) continue;
      groups.assign(key ? reader.ids(key) : NO_KEYS, reader.length);
      tally.add(block, reader, groups.ofRows, groups.keys.length);
    }
  }
  // An ungrouped query has its one row even where nothing matches.
  if (grouping.by.length === 0 && groups.keys.length === 0) groups.assign(NO_KEYS, 1);
  return { groups, results: tally.results(groups.keys.length) };
}

/** The groups that pass `having` and may lie within the limit. Ties are all kept, since their names decide. */
function contenders(count: number, valuesOf: (name: string) => Float64Array | undefined, cut: Cut): number[] {
  const { having = {}, orderBy, limit = count, offset = 0 } = cut;
  let kept = Array.from({ length: count }, (_, group) => group);
  for (const [measure, { min, below }] of Object.entries(having)) {
    const values = valuesOf(measure) as Float64Array;
    if (min !== undefined) kept = kept.filter((group) => (values[group] as number) >= min);
    if (below !== undefined) kept = kept.filter((group) => (values[group] as number) < below);
  }
  const ordered = orderBy && valuesOf(orderBy.key);
  if (!ordered || offset + limit >= kept.length) return kept;
  const sign = orderBy.descending ? -1 : 1;
  const ranks = new Float64Array(kept.map((group) => sign * (ordered[group] as number)));
  // NaN sorts last, as null must.
  const lastRank = ranks.toSorted()[offset + limit - 1] as number;
  return Number.isNaN(lastRank) ? kept : kept.filter((_, at) => (ranks[at] as number) <= lastRank);
}
