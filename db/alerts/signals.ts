import { and, eq, getTableColumns, gte, inArray, ne, notExists, type SQL, sql } from "drizzle-orm";
import { alertIdOf, type Subject } from "../../lib/alert/alert";
import { composeAlert } from "../../lib/alert/compose";
import { groupBy } from "../../lib/collections";
import type { DatedSignal } from "../../lib/detectors/episodes";
import { bySequence } from "../../lib/detectors/sweep";
import type { Database } from "../database";
import { isAmong } from "../is-among";
import { alerts, signals } from "../schema/alerts";
import { triageEntries } from "../schema/triage";

function placeholders<Columns extends object>(columns: Columns): Record<keyof Columns, ReturnType<typeof sql.placeholder>> {
  return Object.fromEntries(Object.keys(columns).map((name) => [name, sql.placeholder(name)])) as never;
}

function readSignals(db: Database, where: SQL): DatedSignal[] {
  const { alertId: _, ...columns } = getTableColumns(signals);
  const subject = { type: alerts.subjectType, name: alerts.subject };
  return db
    .select({ ...columns, subject })
    .from(signals)
    .innerJoin(alerts, eq(alerts.id, signals.alertId))
    .where(where)
    .all();
}

export function signalsSince(db: Database, firstDay: number): DatedSignal[] {
  return readSignals(db, gte(signals.day, firstDay));
}

function digestOf(list: readonly DatedSignal[]): string {
  const fields = (s: DatedSignal) => [
    s.day,
    s.kind,
    s.severity,
    s.atMs,
    s.sinceMs,
    s.summary,
    s.numbers,
    s.domains,
    s.evals,
    s.resources,
  ];
  return list
    .map((signal) => JSON.stringify(fields(signal)))
    .sort()
    .join();
}

/** Puts `found` in place of the signals of some days, and brings their alerts up to date. Call it inside a transaction. */
export function replaceSignals(db: Database, days: readonly number[], found: readonly DatedSignal[]): void {
  const onDays = isAmong(signals.day, days);
  const byAlert = (list: readonly DatedSignal[]) => groupBy(list, ({ subject }) => alertIdOf(subject));
  const [before, after] = [byAlert(readSignals(db, onDays)), byAlert(found)];
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (id) => !before.has(id) || !after.has(id) || digestOf(before.get(id) ?? []) !== digestOf(after.get(id) ?? []),
  );
  if (changed.length === 0) return;

  db.delete(signals)
    .where(and(onDays, isAmong(signals.alertId, changed)))
    .run();
  const untouched = byAlert(readSignals(db, isAmong(signals.alertId, changed)));
  const insertSignal = db
    .insert(signals)
    .values(placeholders(getTableColumns(signals)))
    .prepare();
  const saveAlert = alertSaver(db);
  const emptied: string[] = [];
  for (const alertId of changed) {
    for (const signal of after.get(alertId) ?? []) insertSignal.run({ ...signal, alertId });
    const all = [...(untouched.get(alertId) ?? []), ...(after.get(alertId) ?? [])];
    if (all[0]) saveAlert(all[0].subject, all);
    else emptied.push(alertId);
  }
  // Any of those changes may take a domain out of a new eval's group, or put it back.
  retire(db, emptied);
  const ofEvals = inArray(signals.alertId, db.select({ id: alerts.id }).from(alerts).where(eq(alerts.subjectType, "eval")));
  for (const all of byAlert(readSignals(db, ofEvals)).values()) if (all[0]) saveAlert(all[0].subject, all);
}

function alertSaver(db: Database): (subject: Subject, all: DatedSignal[]) => void {
  const { state: _, ...columns } = getTableColumns(alerts);
  const set = Object.fromEntries(Object.entries(columns).map(([key, { name }]) => [key, sql.raw(`excluded.${name}`)]));
  const upsert = db.insert(alerts).values(placeholders(columns)).onConflictDoUpdate({ target: alerts.id, set }).prepare();
  const ownAlert = db
    .select({ id: alerts.id })
    .from(alerts)
    .where(and(eq(alerts.id, sql.placeholder("id")), ne(alerts.severity, "low")))
    .prepare();
  const hasOwnAlert = (name: string) => ownAlert.get({ id: alertIdOf({ type: "domain", name }) }) !== undefined;
  return (subject, all) => {
    upsert.run({
      id: alertIdOf(subject),
      subjectType: subject.type,
      subject: subject.name,
      ...composeAlert(subject, all.sort(bySequence), hasOwnAlert),
    });
  };
}

/** An alert without signals goes, unless someone has decided on it: that decision must be there if the signals return. */
function retire(db: Database, ids: string[]): void {
  const chosen = isAmong(alerts.id, ids);
  db.delete(alerts)
    .where(and(chosen, notExists(db.select().from(triageEntries).where(eq(triageEntries.alertId, alerts.id)))))
    .run();
  const summary = "Later logs or changed settings withdrew its signals.";
  db.update(alerts).set({ severity: "low", summary, signalCount: 0 }).where(chosen).run();
}
