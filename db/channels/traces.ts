import { and, desc, eq, gt, inArray, lt, sql } from "drizzle-orm";
import type { Follow, ResourceUse } from "../../lib/channel/channel";
import { channelOf } from "../../lib/channel/channel-name";
import type { TracedResource } from "../../lib/channel/day-trace";
import type { ResourceState } from "../../lib/channel/follow";
import { distinct } from "../../lib/collections";
import { hash53 } from "../../lib/event/hash";
import type { Database } from "../database";
import { rowInserter } from "../insert-rows";
import { isAmong } from "../is-among";
import { follows, resourceStates, resourceUses, sharedResources, tracedDays } from "../schema/channels";
import { packFollow, packState, unpackFollow, unpackState } from "./stored-forms";

export type TracedDay = typeof tracedDays.$inferSelect;

/** An address can be a dead drop and be written too, and the two are kept apart. */
export function resourceId(resource: string, isDeadDrop = false): number {
  return hash53(isDeadDrop ? `drop ${resource}` : resource);
}

export function readTracedDays(db: Database): Map<number, TracedDay> {
  const rows = db.select().from(tracedDays).all();
  return new Map(rows.map((row) => [row.day, row]));
}

/** Gives a way to look up resources' states at the start of a day. */
export function statesBefore(db: Database, day: number): (resource: string) => ResourceState | undefined {
  const latest = db
    .select({ state: resourceStates.state })
    .from(resourceStates)
    .where(and(eq(resourceStates.resourceId, sql.placeholder("id")), lt(resourceStates.day, day)))
    .orderBy(desc(resourceStates.day))
    .prepare();
  return (resource) => {
    const row = latest.get({ id: resourceId(resource) });
    return row && unpackState(row.state);
  };
}

/** Replaces all that is stored of a day. Where its resources end otherwise than they did, later days must be traced again. */
export function saveTrace(db: Database, traced: TracedDay, resources: readonly TracedResource[], found: readonly Follow[]): void {
  const { day } = traced;
  const states = new Map(resources.map(({ resource, state }) => [resourceId(resource), packState(state)]));
  const before = db.delete(resourceStates).where(eq(resourceStates.day, day)).returning().all();
  if (before.length !== states.size || before.some((row) => states.get(row.resourceId) !== row.state)) {
    db.update(tracedDays).set({ basis: null }).where(gt(tracedDays.day, day)).run();
  }
  const insertState = rowInserter(db, resourceStates);
  for (const [id, state] of states) insertState({ resourceId: id, day, state });

  const earlierIds = before.map((row) => row.resourceId);
  replaceUses(db, day, earlierIds, new Map(resources.map(({ resource, uses }) => [resourceId(resource), uses.values()])));
  saveMeetings(db, day, resources);

  db.delete(follows).where(eq(follows.day, day)).run();
  const insertFollow = rowInserter(db, follows);
  for (const [position, follow] of found.entries()) {
    insertFollow({ day, channelId: hash53(channelOf(follow.resource)), position, follow: packFollow(follow) });
  }
  db.insert(tracedDays).values(traced).onConflictDoUpdate({ target: tracedDays.day, set: traced }).run();
}

/** Replaces a day's uses of the resources with some ids. */
export function replaceUses(db: Database, day: number, ids: readonly number[], uses: Map<number, Iterable<ResourceUse>>): void {
  db.delete(resourceUses)
    .where(and(eq(resourceUses.day, day), isAmong(resourceUses.resourceId, ids)))
    .run();
  const insertUse = rowInserter(db, resourceUses);
  for (const [id, ofResource] of [...uses].sort(([a], [b]) => a - b)) {
    for (const use of ofResource) insertUse(Object.assign(use, { day, resourceId: id }));
  }
  db.update(sharedResources)
    .set({ isStale: true })
    .where(isAmong(sharedResources.id, [...ids, ...uses.keys()]))
    .run();
}

/** A resource that stays shared keeps its row, so that its totals are never missing. */
function saveMeetings(db: Database, day: number, resources: readonly TracedResource[]): void {
  const met = resources.filter(({ wasUnshared, state }) => wasUnshared && state.metMs !== undefined);
  const ids = met.map(({ resource }) => resourceId(resource));
  db.delete(sharedResources)
    .where(and(eq(sharedResources.metDay, day), sql`not ${isAmong(sharedResources.id, ids)}`))
    .run();
  const save = db.$client.prepare(`INSERT INTO shared_resources (id, resource, destination, destinations, since_ms, met_day)
    VALUES (:id, :resource, :destinations ->> 0, :destinations, :sinceMs, :metDay) ON CONFLICT DO UPDATE SET destination = excluded.destination,
      destinations = excluded.destinations, since_ms = excluded.since_ms, met_day = coalesce(excluded.met_day, met_day)`);
  for (const { resource, state, wasUnshared } of resources) {
    if (state.metMs === undefined || (!wasUnshared && state.destinations.length === 1)) continue;
    const destinations = JSON.stringify(state.destinations);
    save.run({ id: resourceId(resource), resource, destinations, sinceMs: state.sinceMs, metDay: wasUnshared ? day : null });
  }
}

/** The destinations whose shared resources had an event on a day. */
export function destinationsSharedOn(db: Database, day: number): string[] {
  return db
    .selectDistinct({ destination: sharedResources.destination })
    .from(resourceStates)
    .innerJoin(sharedResources, eq(sharedResources.id, resourceStates.resourceId))
    .where(eq(resourceStates.day, day))
    .all()
    .map(({ destination }) => destination);
}

export function markCounted(db: Database, days: readonly number[]): void {
  db.update(tracedDays).set({ isCounted: true }).where(isAmong(tracedDays.day, days)).run();
}

/** In time order. */
export function followsOn(db: Database, day: number): Follow[] {
  const rows = db.select().from(follows).where(eq(follows.day, day)).orderBy(follows.position).all();
  return rows.map((row) => unpackFollow(row.follow));
}

/** Gives a way to look up the runs that wrote or followed on a channel before a day. */
export function actorsOnChannels(db: Database): (channel: string, beforeDay: number) => string[] {
  const days = db
    .select({ day: tracedDays.day })
    .from(tracedDays)
    .where(lt(tracedDays.day, sql.placeholder("beforeDay")));
  const earlier = db
    .select()
    .from(follows)
    .where(and(inArray(follows.day, days), eq(follows.channelId, sql.placeholder("id"))))
    .prepare();
  return (channel, beforeDay) => {
    const found = earlier.all({ id: hash53(channel), beforeDay }).map((row) => unpackFollow(row.follow));
    return distinct(found.flatMap(({ actor, after }) => [actor, after.actor]));
  };
}
