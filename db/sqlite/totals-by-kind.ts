import { ACCESS_KINDS, type Access, type Decision, WRITE_ACCESS } from "../../lib/event/event";
import type { EventFilter } from "../../lib/filter/filter";
import type { Measure } from "../../lib/store/query";

/** Events that a row `t` of totals counts together. No event is in two classes. */
interface EventClass {
  access: readonly Access[];
  decisions: readonly Decision[];
  count: string;
}

const PASSED = ["allowed", "failed"] as const;

const CLASSES = {
  read: { access: ["read"], decisions: PASSED, count: "t.reads" },
  write: { access: ["write"], decisions: PASSED, count: "t.writes - t.likely_writes" },
  likelyWrite: { access: ["likely_write"], decisions: PASSED, count: "t.likely_writes" },
  opaque: { access: ["opaque"], decisions: PASSED, count: "t.opaque" },
  lookup: { access: ["lookup"], decisions: PASSED, count: "t.lookups" },
  deniedWrite: { access: WRITE_ACCESS, decisions: ["denied"], count: "t.denied_writes" },
  deniedOther: {
    access: ACCESS_KINDS.filter((access) => !WRITE_ACCESS.includes(access)),
    decisions: ["denied"],
    count: "t.denied - t.denied_writes",
  },
} satisfies Record<string, EventClass>;

const { read, write, likelyWrite, opaque, lookup, deniedWrite, deniedOther } = CLASSES;

const CLASSES_COUNTED = {
  events: Object.values(CLASSES),
  requests: [read, write, likelyWrite, opaque, lookup],
  reads: [read],
  writes: [write, likelyWrite],
  likelyWrites: [likelyWrite],
  opaque: [opaque],
  lookups: [lookup],
  denied: [deniedWrite, deniedOther],
  deniedWrites: [deniedWrite],
} satisfies Partial<Record<Measure, EventClass[]>>;

/** A measure that counts whole classes of events. */
export type ClassCount = keyof typeof CLASSES_COUNTED;

export const CLASS_COUNTS = Object.keys(CLASSES_COUNTED) as ClassCount[];

/** Whether a measure counts no event that `whole` does not count too. */
export function isPartOf(measure: Measure, whole: ClassCount): boolean {
  const classes: Partial<Record<Measure, EventClass[]>> = CLASSES_COUNTED;
  return classes[measure]?.every((part) => classes[whole]?.includes(part)) ?? false;
}

/** What a row `t` of totals adds to a measure under a filter's access and decisions. Undefined where that filter splits a class. */
export function countInTotals(measure: ClassCount, filter: EventFilter): string | undefined {
  const terms: string[] = [];
  for (const { access, decisions, count } of CLASSES_COUNTED[measure] as EventClass[]) {
    const chosen = access.flatMap((one) =>
      decisions.map((decision) => (filter.access?.includes(one) ?? true) && (filter.decisions?.includes(decision) ?? true)),
    );
    if (!chosen.includes(true)) continue;
    if (chosen.includes(false)) return undefined;
    terms.push(count);
  }
  return `(${terms.join(" + ") || "0"})`;
}
