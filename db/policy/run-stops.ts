import { and, desc, eq, inArray, max } from "drizzle-orm";
import { groupBy } from "../../lib/collections";
import { InputError } from "../../lib/errors";
import { type RunStop, type StoppedRun, stopMessage } from "../../lib/policy/run-stop";
import type { Database } from "../database";
import { deliveriesOf, publish } from "../notify/outbox";
import { runStops } from "../schema/policy";
import { inTransaction } from "../transaction";
import type { Workspace } from "../workspace";

type Order = Omit<RunStop, "action">;

/** The deny-list, newest first, or one run's entry in it. */
export function stoppedRuns(db: Database, run?: string): StoppedRun[] {
  const newest = db
    .select({ id: max(runStops.id) })
    .from(runStops)
    .where(run === undefined ? undefined : eq(runStops.run, run));
  const stops = db
    .select()
    .from(runStops)
    .where(and(inArray(runStops.id, newest.groupBy(runStops.run)), eq(runStops.action, "stopped")))
    .orderBy(desc(runStops.id))
    .all();
  const references = stops.map(({ id }) => referenceOf(id));
  const deliveries = groupBy(stops.length > 0 ? deliveriesOf({ db }, references) : [], ({ reference }) => reference);
  return stops.map(({ id, ...stop }) => ({ ...stop, deliveries: deliveries.get(referenceOf(id)) ?? [] }));
}

/** Records the order and queues its webhook in one transaction. A run that is already stopped stays as it is. */
export async function stopRun(workspace: Workspace, order: Order): Promise<void> {
  const { db, store } = workspace;
  requireReason(order);
  if (order.run === "") throw new InputError("Choose a run.");
  // A run must be stoppable while the event store is down.
  const [info] = await store.runs({ names: [order.run] }).catch(() => []);
  inTransaction(db, () => {
    if (stoppedRuns(db, order.run).length > 0) return;
    const stop: RunStop = { ...order, action: "stopped" };
    const { id } = db.insert(runStops).values(stop).returning({ id: runStops.id }).get();
    publish(workspace, "run_stops", referenceOf(id), stopMessage(stop, info), order.atMs);
  });
}

/** Takes a run off the deny-list. The harness is not told. */
export function releaseRun(db: Database, order: Order): void {
  requireReason(order);
  inTransaction(db, () => {
    if (stoppedRuns(db, order.run).length === 0) return;
    db.insert(runStops)
      .values({ ...order, action: "released" })
      .run();
  });
}

function requireReason({ reason }: Order): void {
  if (reason.trim() === "") throw new InputError("Give a reason.");
}

function referenceOf(id: number): string {
  return `run-stop/${id}`;
}
