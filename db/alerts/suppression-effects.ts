import { and, count, eq, gt, isNull, type SQL, sql } from "drizzle-orm";
import { groupBy } from "../../lib/collections";
import type { FlaggedAlert } from "../../lib/triage/alert-record";
import { coveredBy, type ScopedSignal, type SuppressionScope } from "../../lib/triage/suppression";
import type { Database } from "../database";
import { isAmong } from "../is-among";
import { alerts, signals } from "../schema/alerts";
import { suppressions } from "../schema/triage";

type Affected = FlaggedAlert & { id: string };

export function isInForce(nowMs: number): SQL | undefined {
  return and(isNull(suppressions.liftedMs), gt(suppressions.expiresMs, nowMs));
}

/** The scopes in force, by alert. */
export function scopesInForce(db: Database, nowMs: number, alertIds?: readonly string[]): Map<string, SuppressionScope[]> {
  const { alertId, kinds, path, channels } = suppressions;
  const scopes = db
    .select({ alertId, kinds, path, channels, eval: suppressions.eval })
    .from(suppressions)
    .where(and(isInForce(nowMs), alertIds && isAmong(alertId, alertIds)))
    .all();
  return groupBy(scopes, (scope) => scope.alertId);
}

const lastFound = new WeakMap<Database, { state: string; alerts: readonly Affected[] }>();

/** The alerts that have a suppression. A page needs them for each list that it counts, so they are kept until anything changes. */
export function withSuppressions(db: Database, nowMs: number): readonly Affected[] {
  // A rollback changes rows without moving any counter.
  if (db.$client.inTransaction) return findSuppressed(db, nowMs);
  const state = JSON.stringify(
    db
      .select({
        inForce: count(),
        ownChanges: sql`total_changes()`,
        othersCommits: sql`(select data_version from pragma_data_version)`,
      })
      .from(suppressions)
      .where(isInForce(nowMs))
      .get(),
  );
  const last = lastFound.get(db);
  if (last?.state === state) return last.alerts;
  const found = findSuppressed(db, nowMs);
  lastFound.set(db, { state, alerts: found });
  return found;
}

function findSuppressed(db: Database, nowMs: number): Affected[] {
  const scopes = scopesInForce(db, nowMs);
  if (scopes.size === 0) return [];
  const rows = db
    .select({
      id: alerts.id,
      severity: alerts.severity,
      signals: sql`json_group_array(json_object('kind', ${signals.kind}, 'severity', ${signals.severity},
        'evals', json(${signals.evals}), 'resources', json(${signals.resources}), 'evidence', json(${signals.evidence}), 'reach', json(${signals.reach})))`.mapWith(
        (json): ScopedSignal[] => JSON.parse(json),
      ),
    })
    .from(alerts)
    .innerJoin(signals, eq(signals.alertId, alerts.id))
    .where(isAmong(alerts.id, [...scopes.keys()]))
    .groupBy(alerts.id)
    .all();
  return rows.map((row) => ({ ...row, signals: withSuppressedFlags(row.signals, scopes.get(row.id)) }));
}

export function withSuppressedFlags<Stored extends ScopedSignal>(
  stored: Stored[],
  scopes: SuppressionScope[] = [],
): (Stored & { suppressed: boolean })[] {
  const tests = scopes.map(coveredBy);
  return stored.map((signal) => Object.assign(signal, { suppressed: tests.some((covers) => covers(signal)) }));
}
