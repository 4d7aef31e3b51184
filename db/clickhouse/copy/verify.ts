import type { EventReader } from "../../../lib/store/event-store";
import type { Measure } from "../../../lib/store/query";
import { dayOf, isoDate } from "../../../lib/time/periods";

const MEASURES: Measure[][] = [
  ["events", "denied", "reads", "writes", "opaque", "bytesSent", "bytesReceived", "firstMs", "lastMs"],
  ["runs", "actors"],
  ["destinations"],
];

/** Sums beyond 2^53 depend on the order of their terms. */
const ROUNDING = 1e-9;

type Figures = Map<string, { value: number | null; day: number | null }>;

/** Asks both stores the same queries, and lists the answers that differ. */
export async function differences(source: EventReader, copy: EventReader): Promise<{ day: number | null; text: string }[]> {
  const [expected, found] = [await figuresOf(source), await figuresOf(copy)];
  return [...new Map([...expected, ...found])].flatMap(([name, { day }]) => {
    const [want, have] = [expected.get(name)?.value ?? null, found.get(name)?.value ?? null];
    const isRounding = want !== null && have !== null && !Number.isSafeInteger(want) && Math.abs(want - have) <= want * ROUNDING;
    return want === have || isRounding
      ? []
      : { day, text: `${name}: ${want ?? "none"} in SQLite, ${have ?? "none"} in ClickHouse` };
  });
}

async function figuresOf(reader: EventReader): Promise<Figures> {
  const figures: Figures = new Map([["runs", { value: (await reader.runs({})).length, day: null }]]);
  for (const measures of MEASURES) {
    for (const row of await reader.aggregate({ filter: { scope: "all" }, by: ["dayMs"], measures })) {
      for (const name of measures) figures.set(`${isoDate(row.dayMs)} ${name}`, { value: row[name], day: dayOf(row.dayMs) });
    }
  }
  for (const { source, path, format, counts } of await reader.files()) {
    for (const [name, value] of Object.entries(counts)) {
      if (value > 0) figures.set(`${path} (${source}, ${format}) ${name}`, { value, day: null });
    }
  }
  return figures;
}
