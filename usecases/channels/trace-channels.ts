// Keeps the stored channels up to date with the events. A day is traced when its events have changed, or when an earlier day
// has left its resources in another state. Each day commits by itself, so the work can be killed at any point.
import { setImmediate as nextTurn } from "node:timers/promises";
import { refreshSharedResources } from "../../db/channels/shared-resources";
import { readTracedDays, saveTrace, statesBefore } from "../../db/channels/traces";
import { inTransaction } from "../../db/transaction";
import type { Workspace } from "../../db/workspace";
import { DayTrace } from "../../lib/channel/day-trace";
import { MAILBOX_MEMORY_MS } from "../../lib/channel/follow";
import { distinct, groupBy } from "../../lib/collections";
import type { DayState, EventReader } from "../../lib/store/event-store";
import { scanPages } from "../../lib/store/scan-all";
import { periodOfDays } from "../../lib/time/periods";

/** Raise it when lib/channel changes, so that stored history is traced again. */
const RULE_VERSION = 1;
const PAGE_EVENTS = 20_000;

/** The rollups must be fresh. Hold the writer lock. */
export async function traceChannels({ db, store }: Workspace, stop?: AbortSignal): Promise<void> {
  const stored = await store.days();
  let traced = readTracedDays(db);
  const present = new Set(stored.map(({ day }) => day));
  const emptied = [...traced.keys()].filter((day) => !present.has(day)).map((day) => ({ day, revision: 0, frozen: false }));
  const days: Pick<DayState, "day" | "revision" | "frozen">[] = [...stored, ...emptied].sort((a, b) => a.day - b.day);

  for (const { day, revision, frozen } of days) {
    const basis = `${RULE_VERSION} ${revision}`;
    // What was found on a pruned day stands, since its events may be gone.
    if (frozen ? traced.has(day) : traced.get(day)?.basis === basis) continue;
    if (stop?.aborted) return;
    const trace = new DayTrace(statesBefore(db, day));
    const filter = { ...periodOfDays(day), scope: "with_internal", written: true } as const;
    for await (const page of scanPages(store, filter, PAGE_EVENTS)) {
      for (const event of page) trace.add(event);
      // SQLite answers without ever yielding, which would starve heartbeats and signals.
      await nextTurn();
    }
    await dismissOldPages(store, trace);
    inTransaction(db, () => {
      saveTrace(db, { day, basis, isCounted: false }, [...trace.resources.values()], trace.follows());
    });
    traced = readTracedDays(db);
  }
  if ([...traced.values()].some(({ isCounted }) => !isCounted)) refreshSharedResources(db);
}

/** A page that other runs read before anyone posted to it is a form, and later reads of it prove nothing. */
async function dismissOldPages(store: EventReader, trace: DayTrace): Promise<void> {
  const mailboxes = [...trace.resources.values()].flatMap((traced) =>
    traced.mailboxPost ? [{ traced, post: traced.mailboxPost }] : [],
  );
  if (mailboxes.length === 0) return;
  const postedMs = mailboxes.map(({ post }) => post.timeMs).sort((a, b) => a - b);
  const readers = await store.aggregate({
    filter: {
      scope: "with_internal",
      fromMs: Math.max(0, (postedMs[0] ?? 0) - MAILBOX_MEMORY_MS),
      toMs: postedMs.at(-1),
      destinations: distinct(mailboxes.flatMap(({ traced }) => traced.state.destinations)),
      resources: mailboxes.map(({ traced }) => traced.resource),
      access: ["read"],
    },
    by: ["resource", "actor", "dayMs"],
    measures: ["firstMs"],
  });
  const readersOf = groupBy(readers, ({ resource }) => resource);
  for (const { traced, post } of mailboxes) {
    const earlier = readersOf.get(traced.resource)?.filter(({ actor }) => actor !== post.actor) ?? [];
    const isJustBefore = (timeMs: number) => timeMs < post.timeMs && timeMs >= post.timeMs - MAILBOX_MEMORY_MS;
    if (earlier.some(({ firstMs }) => isJustBefore(firstMs ?? 0))) trace.dismissMailbox(traced);
  }
}
