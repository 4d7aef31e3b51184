import type { Parameters, Value } from "./connection";

export interface Rows {
  from: string;
  where: string;
}

/** Collects the values of a statement as it is put together. No value ever enters its text. */
export class Bindings {
  #count: number;

  constructor(readonly values: Parameters = {}) {
    this.#count = Object.keys(values).length;
  }

  /** A copy that can go on by itself, for a statement that runs in several variants. */
  fork(): Bindings {
    return new Bindings({ ...this.values });
  }

  value(value: Value): string {
    const name = `v${this.#count++}`;
    this.values[name] = value;
    return `:${name}`;
  }

  /** SQLite compiles a statement again for every run if its limit is a bare parameter. */
  limit(rows: number): string {
    return `LIMIT ${this.value(rows)} + 0`;
  }

  /** A subquery that gives the list, so that the text does not depend on the list's length. */
  list(values: readonly Value[]): string {
    return `(SELECT value FROM json_each(${this.value(JSON.stringify(values))}))`;
  }

  /** A table `alias` of pairs, whose members are `alias.value ->> 0` and `alias.value ->> 1`. */
  pairs(pairs: readonly (readonly [number, number])[], alias: string): string {
    return `json_each(${this.value(JSON.stringify(pairs))}) ${alias}`;
  }
}

/** The dictionary joins, by alias and in order, that a statement's text turns out to need. */
export function joinsFor(joins: Readonly<Record<string, string>>, text: string): string {
  let needed = "";
  for (const [alias, join] of Object.entries(joins).reverse()) {
    if (new RegExp(`\\b${alias}\\.`).test(`${text} ${needed}`)) needed = `CROSS JOIN ${join} ${needed}`;
  }
  return needed;
}

export function allOf(conditions: readonly (string | false | undefined)[]): string {
  return conditions.filter(Boolean).join(" AND ") || "1";
}
